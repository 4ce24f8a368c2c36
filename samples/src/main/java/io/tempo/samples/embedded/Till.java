package io.tempo.samples.embedded;

import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.actor.typed.javadsl.Behaviors;

/** The application's actor, which knows nothing of Tempo. It numbers its customers and adds up what they pay. */
final class Till {
    private Till() {}

    sealed interface Command {}

    record TakeNumber(ActorRef<Long> replyTo) implements Command {}

    record Pay(long amount) implements Command {}

    record Report(ActorRef<Long> replyTo) implements Command {}

    static Behavior<Command> open(long customers, long takings) {
        return Behaviors.receiveMessage(command -> switch (command) {
            case TakeNumber take -> {
                take.replyTo.tell(customers + 1);
                yield open(customers + 1, takings);
            }
            case Pay pay -> open(customers, takings + pay.amount);
            case Report report -> {
                report.replyTo.tell(takings);
                yield Behaviors.same();
            }
        });
    }
}
