package io.tempo.internal.recovery;

import io.tempo.internal.address.ChareRef;
import io.tempo.internal.address.CollectionRef;
import io.tempo.internal.address.Placement;
import io.tempo.internal.messaging.EncodedMessage;
import io.tempo.internal.sync.Signal;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The way by which this node's other chares send to a stepped array. It holds their messages back while the array is
 * saved or moved, and keeps those that a rollback must deliver again. Its own lock guards it.
 */
public final class InputLog {
    /*
     * Members are saved and moved only while the logs of all nodes are closed and the links are drained. Then every
     * message is in a mailbox or in a log, so none needs forwarding and none can overtake another.
     *
     * Between the messages it notes what their senders may have waited for: the array's own sends to this node, and
     * quiescence. After a rollback a message goes in again only when those have happened again. So no reply comes before
     * its request.
     */

    private final LogBudget budget;
    private final Receiver receiver;

    private final Deque<Entry> held = new ArrayDeque<>();
    private final Deque<Logged> logged = new ArrayDeque<>();

    /** Messages that no rollback delivers again. They wait only for the log to open. */
    private final Deque<Input> heldUnlogged = new ArrayDeque<>();

    /** Where the members are, or null while the log is closed. */
    private @Nullable CollectionRef where;

    private volatile Signal<Boolean> opening = Signal.fired(true);
    private long openedAtStep;

    /** The step of the array's latest checkpoint. */
    private long checkpointStep;

    private long repeatedQuiescence;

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

    sealed interface Entry {
        long bytes();
    }

    /** @param checksMailbox whether flow control should look at the receiver's mailbox */
    public record Input(EncodedMessage message, Source source, boolean checksMailbox) implements Entry {
        @Override
        public long bytes() {
            return LogBudget.ENTRY_BYTES + (long) message.value().length;
        }
    }

    /** How far the array had got with its sends to this node. A run of sends needs only the last one of each channel. */
    record Outputs(Map<Channel, Channel.Position> latest) implements Entry {
        @Override
        public long bytes() {
            return LogBudget.ENTRY_BYTES + (long) latest.size() * LogBudget.ENTRY_BYTES / 2;
        }
    }

    /** The job's {@code number}th quiescence. */
    record Quiescence(long number) implements Entry {
        @Override
        public long bytes() {
            return LogBudget.ENTRY_BYTES / 2;
        }
    }

    /** An entry that the checkpoint at {@code afterStep} lacks. */
    private record Logged(Entry entry, long afterStep) {}

    InputLog(LogBudget budget, Receiver receiver) {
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
            held.add(input);
            release();
        } else if (where == null) {
            budget.add(input.bytes());
            heldUnlogged.add(input);
        } else {
            receiver.deliver(input, where);
        }
    }

    /** Notes a send of the array to this node, before its receiver can answer it. */
    synchronized void noteOutput(Channel channel, boolean isNew) {
        if (isNew) {
            // The send came after all that has passed, and before all that is still held.
            Logged last = logged.peekLast();
            if (last == null || last.afterStep != checkpointStep || !(last.entry instanceof Outputs)) {
                last = new Logged(new Outputs(new HashMap<>(2)), checkpointStep);
                logged.add(last);
                budget.addUntilCheckpoint(last.entry.bytes());
            }
            long before = last.entry.bytes();
            ((Outputs) last.entry).latest.put(channel, channel.sent());
            budget.addUntilCheckpoint(last.entry.bytes() - before);
        }
        release();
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

    private void release() {
        while (where != null && !held.isEmpty() && isDue(held.getFirst())) {
            Entry entry = held.removeFirst();
            logged.add(new Logged(entry, checkpointStep));
            if (entry instanceof Input input) {
                receiver.deliver(input, where);
            }
        }
    }

    private boolean isDue(Entry entry) {
        return isRetired
                || switch (entry) {
                    case Input input -> true;
                    case Quiescence quiescence -> quiescence.number <= repeatedQuiescence;
                    case Outputs outputs -> {
                        for (Map.Entry<Channel, Channel.Position> output : outputs.latest.entrySet()) {
                            // The steps before the opening are over, whatever they have sent this time.
                            boolean isOver =
                                    openedAtStep > 0 && output.getValue().step() < openedAtStep;
                            if (!isOver && output.getKey().sent().isBefore(output.getValue())) {
                                yield false;
                            }
                        }
                        yield true;
                    }
                };
    }

    /** Tells whether it holds messages from other stepped arrays, which no checkpoint would have. */
    public synchronized boolean holdsMessagesOfOtherArrays() {
        return heldUnlogged.stream().anyMatch(input -> input.source == Source.OTHER_ARRAY);
    }

    /** Returns the step of the latest checkpoint that lacks a message from outside that has just been posted. */
    synchronized long latestStepWithoutInputs() {
        return held.stream().anyMatch(Input.class::isInstance) ? Long.MAX_VALUE : checkpointStep;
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

    void open(CollectionRef members, long step) {
        Signal<Boolean> opened;
        synchronized (this) {
            where = members;
            openedAtStep = step;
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
        open(members, 0);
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
            held.addFirst(logged.removeLast().entry);
        }
        checkpointStep = step;
        repeatedQuiescence = 0;
        return held.stream()
                .filter(Quiescence.class::isInstance)
                .map(entry -> ((Quiescence) entry).number)
                .toList();
    }
}
