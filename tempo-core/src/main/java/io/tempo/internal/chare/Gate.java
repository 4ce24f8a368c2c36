package io.tempo.internal.chare;

import io.tempo.internal.address.ChareRef;
import io.tempo.internal.address.CollectionRef;
import io.tempo.internal.address.Placement;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The way by which this node's other chares send to a stepped array, wherever its members are. */
final class Gate {
    /*
     * Members are saved and moved only while the gates of all nodes are shut and the links are drained. Then every
     * message is in a mailbox or behind a gate, so none needs forwarding and none can overtake another.
     *
     * For a rollback it keeps the letters from outside, and between them the sends of members that this node has heard.
     * A letter goes in again only once those before it have been made again, so no reply comes before its request.
     */
    private static final long NO_STEP = -1;

    private final Herald herald;

    // Guarded by this.
    private final Deque<Entry> held = new ArrayDeque<>();
    private final Deque<Passed> passed = new ArrayDeque<>();
    private final Map<Integer, Echoes.Mark> repeatedByMember = new HashMap<>();
    private @Nullable CollectionRef whereabouts;
    private long openedAtStep;
    private long keptBytes;

    /** Counts the kept letters among {@link #held}. */
    private int heldLetters;

    private long heraldedStep = NO_STEP;
    private boolean hasHeraldedSteps;
    private boolean isForGood;

    private volatile Signal<Boolean> opening = new Signal<>();

    sealed interface Entry {}

    /**
     * @param isKept whether a rollback must deliver it again, since it comes from outside the array
     * @param isFromSteps whether its sender is rolled back with another array
     */
    record Letter(Consumer<CollectionRef> delivery, int bytes, boolean isKept, boolean isFromSteps) implements Entry {}

    private record Cue(Echoes.Mark mark) implements Entry {}

    private record Passed(Entry entry, long afterStep) {}

    /** Hears of the first kept letter after each opening. */
    interface Herald {
        void tell(long afterStep, boolean isFromSteps);
    }

    Gate(Herald herald) {
        this.herald = herald;
    }

    synchronized boolean holdsLetters() {
        return !held.isEmpty();
    }

    synchronized long keptBytes() {
        return keptBytes;
    }

    /** Has fired unless the gate is shut. */
    Signal<Boolean> opening() {
        return opening;
    }

    /** Returns where a member is, for flow control. While the gate is shut, node 0 stands in. */
    synchronized int nodeOf(ChareRef member) {
        return whereabouts == null ? 0 : whereabouts.at(member.index()).node();
    }

    /** As {@link #nodeOf}, for the array or a split of it. */
    synchronized CollectionRef placed(CollectionRef members) {
        return whereabouts == null
                ? CollectionRef.of(members.id(), new Placement.Blocks(members.size(), 1))
                : members.placedAs(whereabouts);
    }

    synchronized void post(Letter letter) {
        keptBytes += letter.isKept && !isForGood ? letter.bytes : 0;
        if (whereabouts != null && (held.isEmpty() || !letter.isKept)) {
            pass(letter, whereabouts);
        } else {
            announce(letter, Long.MAX_VALUE);
            held.add(letter);
            heldLetters += letter.isKept ? 1 : 0;
        }
    }

    private void pass(Letter letter, CollectionRef where) {
        announce(letter, heldLetters > 0 ? Long.MAX_VALUE : openedAtStep);
        letter.delivery.accept(where);
        if (letter.isKept && !isForGood) {
            passed.add(new Passed(letter, openedAtStep));
        }
    }

    private void announce(Letter letter, long afterStep) {
        if (letter.isKept && !isForGood && (afterStep != heraldedStep || (letter.isFromSteps && !hasHeraldedSteps))) {
            heraldedStep = afterStep;
            hasHeraldedSteps |= letter.isFromSteps;
            herald.tell(afterStep, letter.isFromSteps);
        }
    }

    /** Notes a member's send to this node, before its receiver can answer it. */
    synchronized void hear(Echoes.Mark mark, boolean isNew) {
        if (isNew && !isForGood) {
            passed.add(new Passed(new Cue(mark), openedAtStep));
        }
        if (!held.isEmpty()) {
            repeatedByMember.put(mark.member(), mark);
            release();
        }
    }

    private void release() {
        while (whereabouts != null && !held.isEmpty() && isDue(held.getFirst())) {
            Entry entry = held.removeFirst();
            if (entry instanceof Letter letter) {
                heldLetters -= letter.isKept ? 1 : 0;
                pass(letter, whereabouts);
            } else if (!isForGood) {
                passed.add(new Passed(entry, openedAtStep));
            }
        }
    }

    /** The steps before the one at which the gate opened are over, whatever they have sent this time. */
    private boolean isDue(Entry entry) {
        if (isForGood || !(entry instanceof Cue cue) || (openedAtStep > 0 && cue.mark.step() < openedAtStep)) {
            return true;
        }
        Echoes.Mark repeated = repeatedByMember.get(cue.mark.member());
        return repeated != null && !cue.mark.isAfter(repeated);
    }

    synchronized void shut() {
        if (whereabouts != null) {
            whereabouts = null;
            opening = new Signal<>();
        }
    }

    /** Opens at a step, and forgets what even the oldest checkpoint, at {@code oldestStep}, holds. */
    void open(CollectionRef where, long step, long oldestStep) {
        Signal<Boolean> opened;
        synchronized (this) {
            while (!passed.isEmpty() && passed.getFirst().afterStep < oldestStep) {
                keptBytes -= passed.removeFirst().entry instanceof Letter letter ? letter.bytes : 0;
            }
            whereabouts = where;
            openedAtStep = step;
            release();
            // What the members' own chares send waits for no cue.
            List<Entry> own = held.stream().filter(Gate::isOwn).toList();
            held.removeIf(Gate::isOwn);
            own.forEach(letter -> pass((Letter) letter, where));
            opened = opening;
        }
        opened.fire(true);
    }

    private static boolean isOwn(Entry entry) {
        return entry instanceof Letter letter && !letter.isKept;
    }

    /** Lets all letters through to an array that has ended, where they are dropped and counted. */
    void openForGood(CollectionRef where) {
        synchronized (this) {
            isForGood = true;
        }
        open(where, 0, Long.MAX_VALUE);
        synchronized (this) {
            keptBytes = 0;
        }
    }

    /** Takes back what the checkpoint at a step lacks. The gate is shut. */
    synchronized void rewindTo(long step) {
        held.removeIf(Gate::isOwn);
        repeatedByMember.clear();
        while (!passed.isEmpty() && passed.getLast().afterStep >= step) {
            held.addFirst(passed.removeLast().entry);
            heldLetters += held.getFirst() instanceof Letter ? 1 : 0;
        }
    }

    /** Returns the sends that a rollback has undone. */
    synchronized List<Echoes.Mark> awaitedMarks() {
        return held.stream()
                .filter(Cue.class::isInstance)
                .map(entry -> ((Cue) entry).mark)
                .toList();
    }
}
