package io.tempo.internal.steps;

import static java.util.Objects.requireNonNull;

import io.tempo.ChareProxy;
import io.tempo.LimitExceededException;
import io.tempo.Tag;
import io.tempo.internal.actor.Caller;
import io.tempo.internal.actor.EntryServer;
import io.tempo.internal.address.ChareRef;
import io.tempo.internal.address.CollectionRef;
import io.tempo.internal.address.Id;
import io.tempo.internal.base.NodeContext;
import io.tempo.internal.chare.ChareSet;
import io.tempo.internal.chare.Directory;
import io.tempo.internal.chare.LocalChare;
import io.tempo.internal.cluster.Rpc;
import io.tempo.internal.messaging.DirectRouter;
import io.tempo.internal.messaging.EncodedMessage;
import io.tempo.internal.messaging.FlowControl;
import io.tempo.internal.messaging.Router;
import io.tempo.internal.recovery.ArrayBoundary;
import io.tempo.internal.recovery.InputLog;
import io.tempo.internal.recovery.MessageFingerprint;
import io.tempo.internal.recovery.MessageLogs;
import io.tempo.internal.recovery.Origin;
import io.tempo.internal.recovery.Output;
import io.tempo.internal.recovery.ResentInputs;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Routes the messages that enter or leave a stepped array through its {@link ArrayBoundary}, and all others directly.
 */
public final class StepRouter implements Router {
    private final NodeContext node;
    private final Rpc rpc;
    private final Directory directory;
    private final FlowControl flowControl;
    private final DirectRouter direct;
    private final StepParticipants participants;
    private final MessageLogs logs;

    public StepRouter(
            StepServices services, StepParticipants participants, FlowControl flowControl, DirectRouter direct) {
        this.node = services.node();
        this.rpc = services.rpc();
        this.directory = services.directory();
        this.logs = services.logs();
        this.participants = participants;
        this.flowControl = flowControl;
        this.direct = direct;
    }

    @Override
    public void send(
            LocalChare sender,
            ChareRef source,
            ChareRef target,
            Tag<?> tag,
            @Nullable Object value,
            boolean isGivenUp) {
        StepParticipant from = participantOf(sender);
        StepParticipant to = participantOf(target, sender, from);
        if (to != null) {
            flowControl.delay(sender, to.boundary.log.opening(), () -> "for " + to.id + " to be saved or moved");
            ChareRef placed = target.id().isStepped() ? to.boundary.log.placed(target) : target;
            Object plain = Router.plain(value);
            sendIntoArray(sender, from, to, direct.admit(sender, source, placed, tag, plain), plain);
        } else if (from != null && mayLeave(sender, from, target.id())) {
            Object plain = Router.plain(value);
            sendOutOfArray(output(sender, from, direct.admit(sender, source, target, tag, plain), plain, false));
        } else {
            direct.send(sender, source, placed(sender, target), tag, value, isGivenUp);
        }
    }

    @Override
    public void sendAll(
            LocalChare sender,
            ChareRef source,
            CollectionRef target,
            long context,
            Tag<?> tag,
            @Nullable Object value) {
        StepParticipant from = participantOf(sender);
        if (target.id().isStepped() && target.id().equals(sender.ref.id())) {
            direct.sendAll(sender, source, target.placedAs(requireNonNull(sender.set.collection)), context, tag, value);
        } else if (target.id().isStepped()) {
            StepParticipant to = participants.of(target.id());
            flowControl.delay(sender, to.boundary.log.opening(), () -> "for " + to.id + " to be saved or moved");
            EncodedMessage message =
                    direct.admitAll(sender, source, to.boundary.log.placed(target), context, tag, value);
            sendIntoArray(sender, from, to, message.withTarget(target), value);
        } else if (from != null && mayLeave(sender, from, target.id())) {
            sendOutOfArray(
                    output(sender, from, direct.admitAll(sender, source, target, context, tag, value), value, false));
        } else {
            direct.sendAll(sender, source, target, context, tag, value);
        }
    }

    @Override
    public Prepared prepare(LocalChare sender, ChareRef source, ChareRef target, Tag<?> tag, @Nullable Object value) {
        StepParticipant from = participantOf(sender);
        StepParticipant to = participantOf(target, sender, from);
        if (to == null && (from == null || !mayLeave(sender, from, target.id()))) {
            return direct.prepare(sender, source, placed(sender, target), tag, value);
        }
        EncodedMessage message = EncodedMessage.to(
                target, source, requireNonNull(tag, "tag"), node.codec().encode(value));
        if (to == null) {
            Runnable tick = timerOutOfArray(sender, requireNonNull(from), message, value);
            return direct.prepared(source, target, tag, message.value().length, tick);
        }
        InputLog.Input input = new InputLog.Input(message, sourceOf(from, to), false);
        checkRoom(to, input);
        ResentInputs resent = mayBeResent(sender, to, input);
        boolean isRepeat = resent != null
                && resent.isRepeat(sender.ref, target, tag, MessageFingerprint.of(sender.ref, tag, value));
        InputLog.Input laterTick = new InputLog.Input(message, input.source(), false, true);
        AtomicBoolean isFirstTick = new AtomicBoolean(true);
        return direct.prepared(source, to.boundary.log.placed(target), tag, message.value().length, () -> {
            boolean isFirst = isFirstTick.getAndSet(false);
            if (!isFirst && !hasRoom(to, laterTick)) {
                // Fail rather than skip the tick: the members may need it to reach the checkpoint that would free the
                // logs.
                to.boundary.failForLackOfRoom();
            } else if (!isFirst || !isRepeat) {
                passToBoundary(from, to, isFirst ? input : laterTick);
            }
        });
    }

    /** Returns the action of each tick. */
    private Runnable timerOutOfArray(
            LocalChare sender, StepParticipant from, EncodedMessage message, @Nullable Object value) {
        Output tick = output(sender, from, message, value, true);
        if (tick == null) {
            return () -> {};
        }
        int host = ((ChareRef) message.target()).node();
        AtomicReference<Output> next = new AtomicReference<>(from.boundary.countTimer(sender, tick));
        logs.order.noteSent(host, tick);
        return () -> rpc.tell(host, requireNonNull(next.getAndSet(tick)));
    }

    /**
     * Returns the array's {@link ResentInputs} if the message may repeat one that a resumed member has unread, or else
     * null.
     */
    private static @Nullable ResentInputs mayBeResent(LocalChare sender, StepParticipant to, InputLog.Input input) {
        return input.source() == InputLog.Source.OUTSIDE
                        && input.message().target().id().isStepped()
                ? to.boundary.resentInputsOf(sender)
                : null;
    }

    /** Returns the array whose rollback would undo the sender, or null if there is none. */
    private @Nullable StepParticipant participantOf(LocalChare sender) {
        Id owner = sender.set.owner;
        if (owner == null || !logs.areKept()) {
            return null;
        }
        StepParticipant participant = participants.of(owner);
        participant.boundary.unsaved.noteActive(sender.ref.id());
        return participant.isRetired() ? null : participant;
    }

    /** Returns the array that a message enters, or null if it enters none. */
    private @Nullable StepParticipant participantOf(
            ChareRef target, LocalChare sender, @Nullable StepParticipant from) {
        Id array;
        if (target.id().isStepped()) {
            array = target.id().equals(sender.ref.id()) ? null : target.id();
        } else {
            array = from == null ? logs.children.arrayOf(target) : null;
        }
        return array == null ? null : participants.of(array);
    }

    /**
     * Returns the target with its current node. A member's proxy may date from before a move, but the sender is a
     * member of the same array and has the current placement.
     */
    private static ChareRef placed(LocalChare sender, ChareRef target) {
        return target.id().isStepped()
                ? requireNonNull(sender.set.collection).at(target.index()).inContext(target.context())
                : target;
    }

    /** Tells whether the receiver may be outside the sender's array. Only the receiver's node knows for certain. */
    private boolean mayLeave(LocalChare sender, StepParticipant from, Id target) {
        if (target.equals(sender.ref.id())) {
            return false;
        }
        from.noteSendOutwards();
        ChareSet receiver = directory.find(target);
        return receiver == null || !from.id.equals(receiver.owner);
    }

    private static InputLog.Source sourceOf(@Nullable StepParticipant from, StepParticipant to) {
        if (from == null) {
            return InputLog.Source.OUTSIDE;
        }
        return from.id.equals(to.id) ? InputLog.Source.SAME_ARRAY : InputLog.Source.OTHER_ARRAY;
    }

    private void sendIntoArray(
            LocalChare sender,
            @Nullable StepParticipant from,
            StepParticipant to,
            EncodedMessage message,
            @Nullable Object value) {
        InputLog.Input input = new InputLog.Input(message, sourceOf(from, to), sender.takeMailboxCheck());
        checkRoom(to, input);
        ResentInputs resent = mayBeResent(sender, to, input);
        if (resent == null) {
            passToBoundary(from, to, input);
            return;
        }
        long fingerprint = MessageFingerprint.of(sender.ref, message.tag(), value);
        Iterable<? extends ChareProxy> receivers = switch (message.target()) {
            case ChareRef member -> List.of(member);
            case CollectionRef members -> members;
        };
        for (ChareProxy receiver : receivers) {
            ChareRef member = ((ChareRef) receiver).inContext(message.context());
            if (!resent.isRepeat(sender.ref, member, message.tag(), fingerprint)) {
                passToBoundary(from, to, new InputLog.Input(message.withTarget(member), input.source(), false));
            }
        }
    }

    private boolean hasRoom(StepParticipant to, InputLog.Input input) {
        return !to.boundary.keeps(input.source()) || logs.budget.hasRoom(input.bytes());
    }

    private void checkRoom(StepParticipant to, InputLog.Input input) {
        if (!hasRoom(to, input)) {
            throw new LimitExceededException(logs.budget.describeFull(to.id) + " Nothing was sent.");
        }
    }

    private static void passToBoundary(@Nullable StepParticipant from, StepParticipant to, InputLog.Input input) {
        if (from != null && input.source() == InputLog.Source.OTHER_ARRAY) {
            if (from.boundary.mode() == ArrayBoundary.Mode.ISOLATED) {
                return;
            }
            from.noteSendOutwards();
            from.boundary.noteSendTo(to.id);
        }
        to.boundary.post(input);
    }

    /**
     * Wraps a message as an output. Returns null if the sender is being stopped: the message is then dropped, since its
     * step will either run again or never finish.
     */
    private @Nullable Output output(
            LocalChare sender,
            StepParticipant from,
            EncodedMessage message,
            @Nullable Object value,
            boolean isFromTimer) {
        Origin origin = from.originOf(sender.ref);
        if (origin == null) {
            return null;
        }
        Caller caller = value instanceof EntryServer.Request call ? call.caller() : null;
        long fingerprint = MessageFingerprint.of(
                sender.ref, message.tag(), value instanceof EntryServer.Request call ? call.call() : value);
        return new Output(
                from.id, origin, fingerprint, isFromTimer, 0, from.hasReadClock(), caller, node.index(), message);
    }

    private void sendOutOfArray(@Nullable Output output) {
        if (output != null) {
            int[] hosts = switch (output.message().target()) {
                case ChareRef chare -> new int[] {chare.node()};
                case CollectionRef members -> members.rankMap().nodes();
            };
            rpc.tellAll(hosts, output);
            for (int host : hosts) {
                logs.order.noteSent(host, output);
            }
        }
    }
}
