package io.tempo.internal.steps;

import static java.util.Objects.requireNonNull;

import io.tempo.internal.address.ChareRef;
import io.tempo.internal.address.CollectionRef;
import io.tempo.internal.address.Id;
import io.tempo.internal.chare.LocalChare;
import io.tempo.internal.cluster.CombinedRequest;
import io.tempo.internal.cluster.ControlMessage;
import io.tempo.internal.cluster.Rpc;
import io.tempo.internal.context.StepControl;
import io.tempo.internal.job.Outcome;
import io.tempo.internal.recovery.MessageLogs;
import io.tempo.internal.recovery.Origin;
import io.tempo.internal.recovery.ResentInputs;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Holds this node's {@link StepParticipant} for each stepped array, and passes the coordinator's messages to them. */
public final class StepParticipants implements StepControl {
    private final StepServices services;

    /** A participant stays after its array has ended, since messages to the array can still come. */
    private final Map<Id, StepParticipant> participants = new ConcurrentHashMap<>();

    /** Lets paused members go on. The answer comes at their next pause. See {@link StepLoop#proceed}. */
    public record Proceed(Id array, long delayNanos, boolean pausesAfterSend, long measurement)
            implements CombinedRequest<StepLoop.Report> {
        @Override
        public StepLoop.Report combine(StepLoop.Report first, StepLoop.Report second) {
            return first.plus(second);
        }

        @Override
        public StepLoop.Report answerOfLostNode() {
            return StepLoop.Report.OVER;
        }
    }

    /** Says that an array has ended. */
    public record End(Id array, Outcome outcome) implements ControlMessage {}

    /** Says that no rollback will start an array again. */
    public record Retire(CollectionRef where) implements ControlMessage {}

    /** Says that the program has asked for the first step of an array that resumed with unread messages. */
    public record FirstStepKnown(Id array) implements ControlMessage {}

    public StepParticipants(StepServices services) {
        this.services = services;
        Rpc rpc = services.rpc();
        rpc.onRequest(
                Proceed.class,
                proceed -> requireNonNull(of(proceed.array).loop())
                        .proceed(proceed.delayNanos, proceed.pausesAfterSend, proceed.measurement));
        rpc.on(
                FirstStepKnown.class,
                message -> Optional.ofNullable(of(message.array).boundary.resentInputs())
                        .ifPresent(ResentInputs::enable));
        rpc.on(End.class, end -> of(end.array).end(end.outcome));
        rpc.on(Retire.class, retire -> of(retire.where.id()).retire(retire.where));
        rpc.on(MigrationStream.Piece.class, piece -> of(piece.array()).incoming.add(piece));
    }

    public StepParticipant of(Id array) {
        StepParticipant known = participants.get(array);
        return known != null ? known : participants.computeIfAbsent(array, id -> new StepParticipant(id, services));
    }

    public MessageLogs logs() {
        return services.logs();
    }

    /** Counts a chare or a shared value that {@code creator} makes. Returns its origin, if a rollback would make it again. */
    public @Nullable Origin originOfNextCreation(LocalChare creator) {
        Id owner = creator.set.owner;
        return owner != null && services.logs().areKept() ? of(owner).originOfNextChild(creator.ref) : null;
    }

    @Override
    public void onClockRead(LocalChare reader) {
        Id owner = reader.set.owner;
        if (owner != null && services.logs().areKept()) {
            of(owner).noteClockRead();
        }
    }

    @Override
    public void onRegistered(ChareRef registrar, String name, ChareRef named) {
        StepLoop loop = registrar.id().isStepped() && registrar.id().equals(named.id())
                ? of(registrar.id()).loop()
                : null;
        if (loop != null) {
            loop.names.add(registrar.index(), name, named);
        }
    }

    @Override
    public boolean requestMove(ChareRef member, int targetNode) {
        StepLoop loop = member.id().isStepped() ? of(member.id()).loop() : null;
        if (loop != null) {
            loop.requestMove(member.index(), services.node().checkNode(targetNode));
        }
        return loop != null;
    }
}
