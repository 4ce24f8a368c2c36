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
import org.jspecify.annotations.Nullable;

/** All messages from this node to one stepped array pass through here. The log holds them back while the array is saved or moved, and keeps those that a rollback must deliver again. Its own lock guards it. */
public final class InputLog {
    /*
     * Members are saved and moved only while the logs of all nodes are closed and the links are drained. Then every
     * message is in a mailbox or in a log, so none needs forwarding and none can overtake another.
     *
     * Each logged message waits for what came before it: the events that CausalOrder tracks, and the quiescences, which
     * are noted between the messages. So after a rollback no reply comes before its request.
     */

    private final LogBudget budget;
    private final CausalOrder order;
    private final Receiver receiver;

    private final Deque<Entry> held = new ArrayDeque<>();
    private final Deque<Logged> logged = new ArrayDeque<>();

    /** Messages that no rollback delivers again. They wait only for the log to open. */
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
        /** A chare that a rollback leaves as it is. */
        OUTSIDE,
        SAME_ARRAY,
        OTHER_ARRAY
    }

    /** Takes the messages that pass, under the log's lock. */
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

    /** A message from outside, with the {@link CausalOrder#now clock} of its sending. */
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

    /** An entry that the checkpoint at {@code afterStep} lacks. */
    private record Logged(Entry entry, long afterStep) {}

    InputLog(LogBudget budget, CausalOrder order, Receiver receiver) {
        this.order = order;
        this.budget = budget;
        this.receiver = receiver;
    }

    /** Has fired unless the array is being saved, moved or rolled back. */
    public Signal<Boolean> opening() {
        return opening;
    }

    /** Returns where the members are, for flow control. While the log is closed, node 0 stands in. */
    public synchronized CollectionRef placed(CollectionRef members) {
        return where == null
                ? CollectionRef.of(members.id(), new Placement.Blocks(members.size(), 1))
                : members.placedAs(where);
    }

    /** As {@link #placed(CollectionRef)}, for one member. */
    public synchronized ChareRef placed(ChareRef member) {
        return new ChareRef(
                member.id(),
                member.index(),
                member.context(),
                where == null ? 0 : where.placement().nodeOf(member.index()));
    }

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

    public synchronized void noteQuiescence(long number) {
        if (held.isEmpty() && !logged.isEmpty() && logged.getLast().entry instanceof Quiescence) {
            budget.addUntilCheckpoint(-logged.removeLast().entry.bytes());
        }
        Quiescence quiescence = new Quiescence(number);
        budget.addUntilCheckpoint(quiescence.bytes());
        held.add(quiescence);
        repeatQuiescence(number);
    }

    /** Lets the messages pass that were sent after that quiescence. */
    public synchronized void repeatQuiescence(long number) {
        repeatedQuiescence = number;
        release();
    }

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

    /** Tells whether it has not been empty since the latest rollback. */
    boolean isReplaying() {
        return isReplaying;
    }

    /** Tells whether it holds messages from other stepped arrays, which no checkpoint would have. */
    public synchronized boolean holdsMessagesOfOtherArrays() {
        return heldUnlogged.stream().anyMatch(input -> input.source == Source.OTHER_ARRAY);
    }

    /** Returns the step of the latest checkpoint that lacks a message from outside that has just been posted. */
    synchronized long latestStepWithoutInputs() {
        return held.stream().anyMatch(LoggedInput.class::isInstance) ? Long.MAX_VALUE : checkpointStep;
    }

    public synchronized void close() {
        if (where != null) {
            where = null;
            opening = new Signal<>();
        }
    }

    /** Notes a checkpoint, and forgets what even the oldest one, at {@code oldestStep}, holds. The log is closed. */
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

    /** Forgets all, and lets messages through to an array that has ended for good. There they are dropped and counted. */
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

    /** Takes back what the checkpoint at a step lacks, and returns the quiescences in it. The log is closed. */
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

    /** Fires, under this log's lock, when the last held message of a creation's chares is delivered. It may have fired already. */
    synchronized Signal<Boolean> released(Id sender) {
        // An array that was never opened may not exist yet, and the main chare may be waiting for that sender's end.
        for (Iterator<Entry> newest = held.descendingIterator(); wasOpened && newest.hasNext(); ) {
            if (newest.next() instanceof LoggedInput input
                    && input.input.message.source().id().equals(sender)) {
                return input.released;
            }
        }
        return Signal.fired(true);
    }
}
