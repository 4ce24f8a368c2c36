package io.tempo.internal.recovery;

import static java.util.Objects.requireNonNull;

import io.tempo.internal.address.ChareRef;
import io.tempo.internal.address.CollectionRef;
import io.tempo.internal.address.Id;
import io.tempo.internal.base.NodeContext;
import io.tempo.internal.chare.ChareSet;
import io.tempo.internal.chare.Directory;
import io.tempo.internal.chare.LocalChare;
import io.tempo.internal.cluster.Rpc;
import io.tempo.internal.messaging.Delivery;
import io.tempo.internal.messaging.EncodedMessage;
import io.tempo.internal.sync.Signal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * Handles the messages that enter or leave one stepped array at this node. It logs the inputs for a rollback, and drops
 * the outputs that are repeated after one.
 */
public final class ArrayBoundary {
    public final InputLog log;
    public final UnsavedChares unsaved = new UnsavedChares();

    private final NodeContext node;
    private final Rpc rpc;
    private final Directory directory;
    private final Delivery delivery;
    private final MessageLogs logs;
    private final Id id;
    private final LogBudget budget;
    private final Set<Id> receivers = ConcurrentHashMap.newKeySet();
    private final AtomicBoolean hasReportedLateMessage = new AtomicBoolean();
    private final ArrayRun run;

    /** By {@link Output#channel}: how many timers a member has set in its current step, or a child in its life. */
    private final Map<Long, Long> timersSet = new ConcurrentHashMap<>();

    private volatile @Nullable ResentInputs resentInputs;
    private volatile Mode mode = Mode.STEPPING;

    // Guarded by the lock of the input log.
    private final DuplicateFilter filter;
    private final List<EncodedMessage> recorded = new ArrayList<>();
    private long announcedStep = -1;
    private boolean hasReportedChange;
    private boolean hasReadClock;

    /** The stage of the array's life, which decides what happens to messages between it and other stepped arrays. */
    public enum Mode {
        /** The array is taking its steps. Messages from other arrays are delivered and not recorded. */
        STEPPING,
        /**
         * The array has been loaded from a checkpoint, which may have been saved after its last step. Until that is
         * known, messages from other arrays are recorded as in {@link #FINISHING}.
         */
        RESUMED,
        /**
         * The array is running its finish function. A resume runs that function again, so messages from other arrays
         * are recorded.
         */
        FINISHING,
        /**
         * The array is repeating its finish function, and the other arrays were saved after its first end. Messages to
         * and from them are dropped: they already have the array's messages, and the array gets theirs from the
         * checkpoint.
         */
        ISOLATED,
        /** The array has ended, but a rollback of another array would start it again. */
        ENDED,
        /** The array has ended, and no rollback will start it again. Its children now count as chares outside. */
        RETIRED;

        public boolean records() {
            return this == RESUMED || this == FINISHING;
        }
    }

    ArrayBoundary(Id id, NodeContext node, Rpc rpc, Directory directory, Delivery delivery, MessageLogs logs) {
        this.rpc = rpc;
        this.directory = directory;
        this.delivery = delivery;
        this.logs = logs;
        this.node = node;
        this.id = id;
        this.budget = logs.budget;
        this.run = logs.order.runOf(id);
        this.log = new InputLog(budget, logs.order, this::deliver);
        this.filter = new DuplicateFilter(budget);
    }

    public Mode mode() {
        return mode;
    }

    public boolean isRetired() {
        return mode == Mode.RETIRED;
    }

    private void report(ArrayEvent event) {
        rpc.tellCoordinator(event);
    }

    /** Tells whether a message from this source is kept after its delivery, and so counts against the budget. */
    public boolean keeps(InputLog.Source source) {
        return logs.areKept()
                && switch (source) {
                    case OUTSIDE -> mode != Mode.RETIRED;
                    case OTHER_ARRAY -> mode.records();
                    case SAME_ARRAY -> false;
                };
    }

    /** Passes a message from a chare on this node to the input log, which delivers it now or holds it back. */
    public void post(InputLog.Input input) {
        boolean isLogged = input.source() == InputLog.Source.OUTSIDE && keeps(input.source());
        synchronized (log) {
            log.post(input, isLogged);
            if (isLogged) {
                announceInputs();
                checkBudget();
            }
        }
    }

    /** Tells the coordinator which checkpoints lack a message that this node has logged, if that has changed. */
    private void announceInputs() {
        long step = log.latestStepWithoutInputs();
        if (step != announcedStep) {
            announcedStep = step;
            report(new ArrayEvent.InputLogged(id, node.index(), step));
        }
    }

    private void checkBudget() {
        if (budget.takeCheckpointRequest()) {
            report(new ArrayEvent.LogsGrown(id));
        }
    }

    private void deliver(InputLog.Input input, CollectionRef where) {
        EncodedMessage message = input.message();
        if (input.source() == InputLog.Source.OTHER_ARRAY) {
            if (mode == Mode.ISOLATED) {
                return;
            } else if (mode.records()) {
                recorded.add(message);
                budget.add(LogBudget.ENTRY_BYTES + (long) message.value().length);
            } else if (mode != Mode.STEPPING) {
                reportLateMessage();
            }
        }
        delivery.forward(
                message.target() instanceof ChareRef child && !child.id().equals(id)
                        ? message.withTarget(logs.children.latest(child))
                        : message.placedAs(where),
                input.checksMailbox());
    }

    /** Notes that this array sends to another stepped array, or to a chare that one has started. */
    public void noteSendTo(Id receiver) {
        if (receivers.add(receiver)) {
            report(new ArrayEvent.SentTo(id, receiver));
        }
        if (mode == Mode.FINISHING || mode == Mode.ENDED) {
            reportLateMessage();
        }
    }

    private void reportLateMessage() {
        if (!hasReportedLateMessage.getAndSet(true)) {
            report(new ArrayEvent.LateMessage(id));
        }
    }

    /** Returns the recorded messages from other arrays, and forgets them. */
    public List<EncodedMessage> takeRecorded() {
        synchronized (log) {
            List<EncodedMessage> taken = List.copyOf(recorded);
            recorded.clear();
            taken.forEach(message -> budget.add(-LogBudget.ENTRY_BYTES - (long) message.value().length));
            return taken;
        }
    }

    /** Delivers an output to a chare on this node, unless that chare already got it before a rollback. */
    void receive(Output output) {
        Signal<ChareSet> created = new Signal<>();
        boolean isLive = directory.ifLive(output.message().target().id(), created::fire);
        ChareSet receiver = created.value();
        boolean survivesRollback = isLive && (receiver == null || !logs.isUndoneByRollback(receiver));
        Channel channel;
        synchronized (log) {
            // Keep counting on an existing channel after its receiver has ended. Otherwise the messages that the
            // receiver got before a rollback would seem never to be repeated.
            channel = survivesRollback && mode != Mode.RETIRED ? filter.open(output) : filter.find(output);
            if (channel == null || shouldDeliver(output, channel, created)) {
                ResentInputs resent = resentInputs;
                if (resent != null) {
                    resent.noteOutput(output.message());
                }
                delivery.deliverFrom(output.fromNode(), output.message());
            }
        }
        // A message can overtake the creation of its receiver. Whether the receiver is the child of an array is known
        // only once it has been created.
        created.subscribe(set -> {
            if (logs.isUndoneByRollback(set)) {
                if (channel != null) {
                    channel.expectNoRepeats();
                }
                if (!id.equals(set.owner)) {
                    noteSendTo(requireNonNull(set.owner));
                }
            }
        });
    }

    /**
     * Counts an output on its channel, reports it if it differs from the first run, and tells whether to deliver it.
     */
    private boolean shouldDeliver(Output output, Channel channel, Signal<ChareSet> receiver) {
        Channel.Verdict comparison = channel.accept(output.origin().step(), output.fingerprint());
        boolean isNew = comparison == Channel.Verdict.NEW || comparison == Channel.Verdict.NEW_AFTER_GAP;
        hasReadClock |= output.hasReadClock();
        if (!output.message().source().id().equals(id)) {
            logs.children.note(output);
        }
        if (output.isFromTimer()) {
            if (isNew && output.timerNumber() > 0) {
                noteEvent(output, output.timerNumber(), receiver);
            }
            checkBudget();
            return isNew;
        }
        boolean lacksReply = !isNew && output.caller() != null && !logs.replies.replay(output, channel);
        if (lacksReply || comparison == Channel.Verdict.CHANGED_REPEAT || comparison == Channel.Verdict.NEW_AFTER_GAP) {
            reportChange(output.message().source().describe() + " sends other messages to "
                    + output.message().target() + " than before the rollback, at step "
                    + Math.max(0, output.origin().step()) + " or earlier ("
                    + output.message().tag() + ")");
        }
        if (hasReportedChange && node.settings().steps().onChangedSend().fails(hasReadClock)) {
            return false;
        }
        if (isNew) {
            channel.latestTag = output.message().tag();
            noteEvent(output, channel.sent().count(), receiver);
            if (output.caller() != null) {
                logs.replies.expect(output, channel);
            }
        }

        checkBudget();
        if (isNew && !budget.hasRoom(0)) {
            failForLackOfRoom();
        }
        return isNew || lacksReply;
    }

    /**
     * Notes an output as a possible cause of inputs, if its receiver turns out to be an outside chare. A child gets
     * another address in a rollback, so no send to it would count as repeated.
     */
    private void noteEvent(Output output, long count, Signal<ChareSet> receiver) {
        receiver.subscribe(set -> {
            if (!logs.isUndoneByRollback(set)) {
                logs.order.noteOutput(output, count);
            }
        });
    }

    /**
     * Counts a timer that a member or child has set, and returns the output of its first tick. After a rollback, what
     * that tick caused waits until the timer is set again. It cannot wait for the tick, since the step may end first.
     */
    public Output countTimer(LocalChare sender, Output tick) {
        long channel = tick.channel();
        long number = timersSet.merge(channel, 1L, Long::sum);
        if (number == 1) {
            (sender.ref.id().isStepped() ? sender.scope() : sender.ending).subscribe(over -> timersSet.remove(channel));
        }
        return tick.asFirstTick(number);
    }

    /** Fails the array because the logs are full. This is for places that have no caller to throw to. */
    public void failForLackOfRoom() {
        report(new ArrayEvent.LogsFull(id, budget.describeFull(id)));
    }

    private void reportChange(String change) {
        if (!hasReportedChange) {
            hasReportedChange = true;
            report(new ArrayEvent.SendsChanged(
                    id, change, node.settings().steps().onChangedSend().fails(hasReadClock)));
        }
    }

    /** Reports a change if a step before {@code beforeStep} has run again and left out a message of its first run. */
    public void checkRepeats(long beforeStep) {
        synchronized (log) {
            filter.missingRepeat(beforeStep).ifPresent(this::reportChange);
        }
    }

    /**
     * Notes a checkpoint, and forgets what a rollback to {@code oldestStep} or later does not need. The input log must
     * be closed, and the links drained.
     */
    public void checkpoint(long step, long oldestStep) {
        synchronized (log) {
            checkRepeats(step);
            filter.checkpoint(step, oldestStep);
            log.checkpoint(step, oldestStep);
            takeRecorded();
        }
        forgetBefore(oldestStep);
        budget.onCheckpoint();
    }

    private void forgetBefore(long step) {
        logs.children.forgetBefore(id, step);
        logs.replies.forgetBefore(id, step);
        logs.order.forget(id, step);
    }

    public void setMode(Mode next) {
        synchronized (log) {
            mode = next;
            if (next == Mode.STEPPING) {
                takeRecorded();
            }
        }
    }

    /** Opens the input log after a start, a checkpoint or a move. {@code where} has the members' current nodes. */
    public void open(CollectionRef where, long step, Mode next) {
        setMode(next);
        run.pausedAtStep = step;
        log.open(where);
        logs.order.advance();
        releaseInputs();
    }

    /** What a node that joins must know to send to the array, and to roll it back. */
    public record Snapshot(Mode mode, long pausedAtStep, long oldestStep, InputLog.Snapshot log) {}

    public Snapshot snapshot() {
        return new Snapshot(mode, run.pausedAtStep, run.oldestStep, log.snapshot());
    }

    /** On a node that joins, takes node 0's snapshot, and opens the input log. */
    public void adopt(Snapshot snapshot, CollectionRef where) {
        log.adopt(snapshot.log);
        unsaved.checkpoint(snapshot.log.checkpointStep(), snapshot.oldestStep, List.of());
        forgetBefore(snapshot.oldestStep);
        open(where, snapshot.pausedAtStep, snapshot.mode);
    }

    /** Delivers the held messages whose causes have happened again. */
    void releaseInputs() {
        synchronized (log) {
            log.release();
            if (announcedStep == Long.MAX_VALUE) {
                announceInputs();
            }
        }
    }

    /**
     * Puts the log and the filter back to a checkpoint. Returns the numbers of the quiescences that must be repeated.
     */
    public List<Long> rollBackTo(long step) {
        synchronized (log) {
            hasReportedLateMessage.set(false);
            takeRecorded();
            run.hasEnded = false;
            run.pausedAtStep = step;
            filter.rollBackTo(step);
            return log.rollBackTo(step);
        }
    }

    /** Frees the logs of an array that no rollback will start again. */
    public void retire(CollectionRef where) {
        synchronized (log) {
            setMode(Mode.RETIRED);
            takeRecorded();
            filter.clear();
        }
        resentInputs = null;
        run.hasEnded = true;
        log.retire(where);
        forgetBefore(Long.MAX_VALUE);
    }

    /** Notes the array's end. Call it before any chare on this node can learn of the end. */
    public void end() {
        if (!isRetired() && mode != Mode.ISOLATED) {
            setMode(Mode.ENDED);
        }
        run.hasEnded = true;
        if (logs.areKept() && !isRetired()) {
            logs.order.noteEnd(id);
        }
        logs.order.advance();
    }

    /** Returns null unless the array has resumed with unread messages that their senders may send again. */
    public @Nullable ResentInputs resentInputs() {
        return resentInputs;
    }

    /** Returns {@link #resentInputs} if the calling chare may still be sending such messages again, or else null. */
    public @Nullable ResentInputs resentInputsOf(LocalChare sender) {
        ResentInputs resent = resentInputs;
        if (resent == null) {
            return null;
        }
        // An output is counted and delivered under this lock. In between, it would seem to have been taken.
        synchronized (log) {
            return resent.mayRepeat(sender) ? resent : null;
        }
    }

    public void expectResent(List<ResentInputs.Unread> unread) {
        resentInputs = new ResentInputs(node.index(), unread);
    }
}
