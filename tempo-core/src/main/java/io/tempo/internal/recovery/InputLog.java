package io.tempo.internal.recovery;

import io.tempo.internal.address.ChareRef;
import io.tempo.internal.address.CollectionRef;
import io.tempo.internal.address.Id;
import io.tempo.internal.address.Placement;
import io.tempo.internal.messaging.EncodedMessage;
import io.tempo.internal.sync.Signal;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Logs the messages from this node to one stepped array, so that a rollback can deliver them again. It also holds all
 * such messages back while it is <i>closed</i>, which it is while the array is saved, moved or rolled back. The log's
 * own lock guards it.
 */
public final class InputLog {
    /*
     * Members are saved and moved only while the logs of all nodes are closed and the links are drained. Then every
     * message is in a mailbox or in a log, so none needs forwarding and none can overtake another.
     *
     * An entry waits in "held" until it is due, and moves to "logged" when it is delivered. A rollback moves it back.
     * It is due once all that came before it has happened: the events that CausalOrder tracks, and the quiescences,
     * which are entries between the messages. So after a rollback no reply comes before its request.
     */

    private final LogBudget budget;
    private final CausalOrder order;
    private final Receiver receiver;

    private final Deque<Entry> held = new ArrayDeque<>();
    private final Deque<Logged> logged = new ArrayDeque<>();

    /** Held messages that a rollback does not deliver again. They wait only for the log to open. */
    private final Deque<Input> heldUnlogged = new ArrayDeque<>();

    /** Where the members are, or null while the log is closed. */
    private @Nullable CollectionRef where;

    private volatile Signal<Boolean> opening = Signal.fired(true);

    /** The step of the array's latest checkpoint. */
    private long checkpointStep;

    private long repeatedQuiescence;

    private boolean wasOpened;
    private volatile boolean isReplaying;
    private boolean isRetired;

    /** Where a message comes from. */
    public enum Source {
        /** A chare that no rollback undoes. */
        OUTSIDE,
        SAME_ARRAY,
        OTHER_ARRAY
    }

    /** Delivers the messages that the log lets through. It is called under the log's lock. */
    interface Receiver {
        void deliver(Input input, CollectionRef where);
    }

    private sealed interface Entry {
        long bytes();
    }

    /**
     * A message into the array.
     *
     * @param checksMailbox whether flow control should check the receiver's mailbox
     * @param sharesValue whether an earlier message has the same bytes, as the ticks of a periodic timer do
     */
    public record Input(EncodedMessage message, Source source, boolean checksMailbox, boolean sharesValue) {
        public Input(EncodedMessage message, Source source, boolean checksMailbox) {
            this(message, source, checksMailbox, false);
        }

        public long bytes() {
            return LogBudget.ENTRY_BYTES + (sharesValue ? 0L : message.value().length);
        }
    }

    /** A message from outside, with the {@link CausalOrder#now clock} at the time it was sent. */
    @SuppressWarnings("ArrayRecordComponent")
    private record LoggedInput(Input input, long[] clock, Signal<Boolean> released) implements Entry {
        @Override
        public long bytes() {
            return input.bytes();
        }
    }

    /** The job's {@code number}th quiescence. */
    private record Quiescence(long number) implements Entry {
        @Override
        public long bytes() {
            return LogBudget.ENTRY_BYTES / 2;
        }
    }

    /** A delivered entry. It came after the checkpoint at {@code afterStep}, so that checkpoint lacks it. */
    private record Logged(Entry entry, long afterStep) {}

    /**
     * What the log of a node that joins takes over from node 0's. Its chares may act on a quiescence from before their node's
     * start, so their messages must wait for that one too after a rollback.
     *
     * @param quiescence the number of the latest one in the log, or 0
     * @param afterStep the checkpoint that it came after, or -1 while it waits to be repeated
     */
    record Snapshot(long checkpointStep, long repeatedQuiescence, long quiescence, long afterStep) {}

    InputLog(LogBudget budget, CausalOrder order, Receiver receiver) {
        this.order = order;
        this.budget = budget;
        this.receiver = receiver;
    }

    /** Returns a signal that fires when the log opens again. It has already fired unless the log was closed. */
    public Signal<Boolean> opening() {
        return opening;
    }

    /**
     * Returns the address with the members' current nodes, for flow control. While the log is closed, their nodes are
     * not known, and the address puts them all on node 0.
     */
    public synchronized CollectionRef placed(CollectionRef members) {
        return where == null
                ? CollectionRef.of(members.id(), new Placement.Blocks(members.size(), 1))
                : members.placedAs(where);
    }

    /** As {@link #placed(CollectionRef)}, for one member. */
    public synchronized ChareRef placed(ChareRef member) {
        // A proxy that was saved before a resize may name a member that no longer exists, and then at() throws.
        return where == null
                ? new ChareRef(member.id(), member.index(), member.context(), 0)
                : where.at(member.index()).inContext(member.context());
    }

    /** Delivers a message, or holds it until it may pass. With {@code isLogged}, it is also kept for a rollback. */
    synchronized void post(Input input, boolean isLogged) {
        if (isLogged && !isRetired) {
            budget.addUntilCheckpoint(input.bytes());
            held.add(new LoggedInput(input, order.now(), new Signal<>()));
            release();
        } else if (where == null) {
            budget.add(input.bytes());
            heldUnlogged.add(input);
        } else {
            receiver.deliver(input, where);
        }
    }

    /** Logs a quiescence. One that directly follows another replaces it, since no message lies between them. */
    public synchronized void noteQuiescence(long number) {
        if (held.isEmpty() && !logged.isEmpty() && logged.getLast().entry instanceof Quiescence) {
            budget.addUntilCheckpoint(-logged.removeLast().entry.bytes());
        }
        Quiescence quiescence = new Quiescence(number);
        budget.addUntilCheckpoint(quiescence.bytes());
        held.add(quiescence);
        repeatQuiescence(number);
    }

    synchronized Snapshot snapshot() {
        return Stream.concat(held.reversed().stream().map(entry -> new Logged(entry, -1)), logged.reversed().stream())
                .filter(each -> each.entry instanceof Quiescence)
                .findFirst()
                .map(last -> new Snapshot(
                        checkpointStep, repeatedQuiescence, ((Quiescence) last.entry).number, last.afterStep))
                .orElse(new Snapshot(checkpointStep, repeatedQuiescence, 0, 0));
    }

    /** The log must be empty. */
    synchronized void adopt(Snapshot snapshot) {
        checkpointStep = snapshot.checkpointStep;
        repeatedQuiescence = snapshot.repeatedQuiescence;
        if (snapshot.quiescence > 0) {
            Quiescence quiescence = new Quiescence(snapshot.quiescence);
            budget.addUntilCheckpoint(quiescence.bytes());
            isReplaying = snapshot.afterStep < 0;
            if (isReplaying) {
                held.add(quiescence);
            } else {
                logged.add(new Logged(quiescence, snapshot.afterStep));
            }
        }
    }

    /** Notes that a quiescence has been reached again, and delivers the messages that were waiting for it. */
    public synchronized void repeatQuiescence(long number) {
        repeatedQuiescence = number;
        release();
    }

    /** Delivers the held messages in order, up to the first entry that is not due. A closed log delivers nothing. */
    synchronized void release() {
        while (where != null && !held.isEmpty() && isDue(held.getFirst())) {
            Entry entry = held.removeFirst();
            logged.add(new Logged(entry, checkpointStep));
            if (entry instanceof LoggedInput input) {
                receiver.deliver(input.input, where);
                input.released.fire(true);
            }
        }
        if (held.isEmpty()) {
            isReplaying = false;
        }
    }

    private boolean isDue(Entry entry) {
        return isRetired
                || switch (entry) {
                    case LoggedInput input -> order.isRepeated(input.clock);
                    case Quiescence quiescence -> quiescence.number <= repeatedQuiescence;
                };
    }

    /** Tells whether the log has been holding entries ever since the latest rollback. */
    boolean isReplaying() {
        return isReplaying;
    }

    synchronized boolean isHoldingAny() {
        return !held.isEmpty() || !heldUnlogged.isEmpty();
    }

    /** Tells whether the log is holding back messages from other stepped arrays. A checkpoint would miss them. */
    public synchronized boolean holdsMessagesOfOtherArrays() {
        return heldUnlogged.stream().anyMatch(input -> input.source == Source.OTHER_ARRAY);
    }

    /**
     * Returns the step of the latest checkpoint that lacks the message from outside that was just logged. While a
     * logged message is held back, any future checkpoint may lack it too, and the result is {@link Long#MAX_VALUE}.
     */
    synchronized long latestStepWithoutInputs() {
        return held.stream().anyMatch(LoggedInput.class::isInstance) ? Long.MAX_VALUE : checkpointStep;
    }

    public synchronized void close() {
        if (where != null) {
            where = null;
            opening = new Signal<>();
        }
    }

    /**
     * Notes a checkpoint, and forgets the entries from before the one at {@code oldestStep}. The log must be closed.
     */
    synchronized void checkpoint(long step, long oldestStep) {
        checkpointStep = step;

        while (!logged.isEmpty() && logged.getFirst().afterStep < oldestStep) {
            budget.add(-logged.removeFirst().entry.bytes());
        }
    }

    void open(CollectionRef members) {
        Signal<Boolean> opened;
        synchronized (this) {
            where = members;
            wasOpened = true;
            while (!heldUnlogged.isEmpty()) {
                budget.add(-heldUnlogged.getFirst().bytes());
                receiver.deliver(heldUnlogged.removeFirst(), members);
            }
            release();
            opened = opening;
        }
        opened.fire(true);
    }

    /**
     * Empties the log of a retired array, and lets all messages through from now on. Since the members have ended, the
     * messages are dropped and counted on arrival.
     */
    void retire(CollectionRef members) {
        synchronized (this) {
            isRetired = true;
        }
        open(members);
        checkpoint(Long.MAX_VALUE, Long.MAX_VALUE);
    }

    /** Drops the held messages whose senders have been rolled back, and so will send them again. */
    synchronized void dropUnlogged() {
        heldUnlogged.forEach(input -> budget.add(-input.bytes()));
        heldUnlogged.clear();
    }

    /**
     * Holds back again the entries that the checkpoint at a step lacks, so that they are delivered once more. Returns
     * the numbers of the quiescences among the held entries. The log must be closed.
     */
    synchronized List<Long> rollBackTo(long step) {
        while (!logged.isEmpty() && logged.getLast().afterStep >= step) {
            Entry entry = logged.removeLast().entry;
            held.addFirst(
                    entry instanceof LoggedInput input
                            ? new LoggedInput(input.input, input.clock, new Signal<>())
                            : entry);
        }
        checkpointStep = step;
        repeatedQuiescence = 0;
        isReplaying = !held.isEmpty();
        return held.stream()
                .filter(Quiescence.class::isInstance)
                .map(entry -> ((Quiescence) entry).number)
                .toList();
    }

    /**
     * Returns a signal that fires once the messages now held from the chares of {@code sender} have been delivered. It
     * fires under this log's lock, and may have fired already.
     */
    synchronized Signal<Boolean> released(Id sender) {
        // If the log was never opened, do not wait: the array may not exist yet, and the main chare may be waiting for
        // the sender's end before it makes the array.
        for (Iterator<Entry> newest = held.descendingIterator(); wasOpened && newest.hasNext(); ) {
            if (newest.next() instanceof LoggedInput input
                    && input.input.message.source().id().equals(sender)) {
                return input.released;
            }
        }
        return Signal.fired(true);
    }
}
