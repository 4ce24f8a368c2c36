package io.tempo.internal.chare;

import io.tempo.internal.address.ChareRef;
import io.tempo.internal.address.CollectionRef;
import io.tempo.internal.address.Placement;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The way by which this node's other chares send to a stepped array, wherever its members are. */
final class Gate {
    /*
     * Members are saved and moved only while the gates of all nodes are shut and the links are drained. Then every
     * message is in a mailbox or behind a gate, so none needs forwarding and none can overtake another.
     */

    private static final long NO_STEP = -1;

    private final Herald herald;

    // Guarded by this.
    private long heraldedStep = NO_STEP;
    private boolean hasHeraldedSteps;
    private final Deque<Letter> held = new ArrayDeque<>();
    private final Deque<Passed> passed = new ArrayDeque<>();
    private @Nullable CollectionRef whereabouts;
    private long openedAtStep;
    private boolean isForGood;

    private volatile Signal<Boolean> opening = new Signal<>();

    /**
     * @param isKept whether a rollback must deliver it again, since it comes from outside the array
     * @param isFromSteps whether its sender is rolled back with another array
     */
    record Letter(Consumer<CollectionRef> delivery, boolean isKept, boolean isFromSteps) {}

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

    private record Passed(Letter letter, long afterStep) {}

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
        long afterStep = whereabouts == null ? Long.MAX_VALUE : openedAtStep;
        if (letter.isKept && !isForGood && (afterStep != heraldedStep || (letter.isFromSteps && !hasHeraldedSteps))) {
            heraldedStep = afterStep;
            hasHeraldedSteps |= letter.isFromSteps;
            herald.tell(afterStep, letter.isFromSteps);
        }
        if (whereabouts == null) {
            held.add(letter);
            return;
        }
        letter.delivery.accept(whereabouts);
        if (letter.isKept && !isForGood) {
            passed.add(new Passed(letter, openedAtStep));
        }
    }

    synchronized void shut() {
        if (whereabouts != null) {
            whereabouts = null;
            opening = new Signal<>();
        }
    }

    /** Opens at a step, and forgets the letters that even the oldest checkpoint, at {@code oldestStep}, holds. */
    void open(CollectionRef where, long step, long oldestStep) {
        Signal<Boolean> opened;
        synchronized (this) {
            while (!passed.isEmpty() && passed.getFirst().afterStep < oldestStep) {
                passed.removeFirst();
            }
            whereabouts = where;
            openedAtStep = step;
            while (!held.isEmpty()) {
                post(held.removeFirst());
            }
            opened = opening;
        }
        opened.fire(true);
    }

    /** Lets all letters through to an array that has ended, where they are dropped and counted. */
    void openForGood(CollectionRef where) {
        synchronized (this) {
            isForGood = true;
        }
        open(where, 0, Long.MAX_VALUE);
    }

    /** Takes back the letters that the checkpoint at a step lacks. The gate is shut. */
    synchronized void rewindTo(long step) {
        held.removeIf(letter -> !letter.isKept);
        while (!passed.isEmpty() && passed.getLast().afterStep >= step) {
            held.addFirst(passed.removeLast().letter);
        }
    }
}
