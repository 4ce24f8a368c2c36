package io.tempo.pekko.internal.standalone;

import org.apache.pekko.actor.AbstractActor;
import org.apache.pekko.event.Logging;

/** Prints Pekko's log to standard error, without the ActorSystem's name, which is derived from the secret. */
final class PekkoLog extends AbstractActor {
    @Override
    public Receive createReceive() {
        return receiveBuilder()
                .match(Logging.InitializeLogger.class, any -> getSender().tell(Logging.loggerInitialized(), getSelf()))
                .match(Logging.LogEvent.class, this::print)
                .build();
    }

    private void print(Logging.LogEvent event) {
        String cause = event instanceof Logging.Error error && error.cause().getMessage() != null
                ? " (" + error.cause() + ")"
                : "";
        String line = "[pekko] " + event.message() + cause;
        System.err.println(line.replace(getContext().getSystem().name(), "tempo"));
    }
}
