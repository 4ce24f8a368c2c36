package io.tempo.internal.team;

import static java.util.Objects.requireNonNull;

import io.tempo.internal.collective.Collective;
import io.tempo.internal.team.TreeShape.Node;
import io.tempo.spi.Strand;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.AbstractList;
import java.util.List;
import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;
import java.util.concurrent.atomic.AtomicReferenceFieldUpdater;
import org.jspecify.annotations.Nullable;

/**
 * The arrivals at one collective call, counted in a tree of a {@link TreeShape}. A member arrives at its leaf. The last
 * to arrive at a node combines that node's calls and goes on to the parent, and the others wait where they are. When the
 * call is over, each member wakes those that wait at the nodes through which it has passed.
 */
final class CombiningTree {
    /*
     * No lost wake-up: a member stores its strand and then reads the call's result. A member that wakes others has seen
     * the result before it reads their strands.
     */
    private static final VarHandle ELEMENT = MethodHandles.arrayElementVarHandle(Object[].class);

    private final TreeShape shape;

    /** The {@link Arrivals} at each node. The first member to get there makes them, so they begin in its core's cache. */
    private final @Nullable Object[] byNode;

    private volatile boolean hasMismatch;

    private static final class Arrivals {
        static final AtomicIntegerFieldUpdater<Arrivals> COUNT =
                AtomicIntegerFieldUpdater.newUpdater(Arrivals.class, "count");

        @SuppressWarnings("NullAway") // A class literal cannot say that the elements may be null.
        static final AtomicReferenceFieldUpdater<Arrivals, @Nullable Object @Nullable []> PARKED =
                AtomicReferenceFieldUpdater.newUpdater(Arrivals.class, Object[].class, "parked");

        /** By input: the {@link Collective} of the first member below it. */
        final @Nullable Object[] parts;

        volatile int count;

        /** By input: the {@link Strand} of the member that has parked here. Null until one does. */
        volatile @Nullable Object @Nullable [] parked;

        Arrivals(int inputs) {
            parts = new Object[inputs];
        }
    }

    CombiningTree(TreeShape shape) {
        this.shape = shape;
        this.byNode = new Object[shape.nodes.size()];
        byNode[byNode.length - 1] = new Arrivals(shape.root().inputs);
    }

    private @Nullable Arrivals findAt(Node node) {
        return (Arrivals) (Object) ELEMENT.getVolatile(byNode, node.id);
    }

    private Arrivals at(Node node) {
        Arrivals found = findAt(node);
        if (found != null) {
            return found;
        }
        Arrivals made = new Arrivals(node.inputs);
        return ELEMENT.compareAndSet(byNode, node.id, (Object) null, (Object) made)
                ? made
                : requireNonNull(findAt(node));
    }

    /** Returns the node at which the member has to wait, or null if it is the last of all. */
    @Nullable
    Node arrive(int slot, Collective<?> part) {
        Node node = shape.leafOf(slot);
        int position = slot - node.firstSlot;
        for (Collective<?> first = part; node != null; node = node.parent) {
            Arrivals arrivals = at(node);
            ELEMENT.setRelease(arrivals.parts, position, (Object) first);
            if (Arrivals.COUNT.incrementAndGet(arrivals) < node.inputs) {
                break;
            }
            first = combine(arrivals.parts);
            position = node.positionInParent;
        }
        return node;
    }

    @SuppressWarnings("ReferenceEquality") // Equal calls are mostly one object, which saves a cache miss.
    private Collective<?> combine(@Nullable Object[] parts) {
        Collective<?> first = (Collective<?>) requireNonNull(parts[0]);
        for (int position = 1; position < parts.length; position++) {
            Collective<?> next = (Collective<?>) requireNonNull(parts[position]);
            if (first.call() != next.call() && !first.call().equals(next.call())) {
                hasMismatch = true;
                break;
            }
            first.combine(next);
        }
        return first;
    }

    /** Tells whether any two members have made different calls. All must have arrived. */
    boolean hasMismatch() {
        return hasMismatch;
    }

    /** Notes that a member is about to park at the node that {@link #arrive} has returned. */
    void willPark(int slot, Node waitsAt, Strand strand) {
        Arrivals arrivals = at(waitsAt);
        if (arrivals.parked == null) {
            Arrivals.PARKED.compareAndSet(arrivals, null, new Object[waitsAt.inputs]);
        }
        ELEMENT.setVolatile(requireNonNull(arrivals.parked), positionAt(waitsAt, slot), (Object) strand);
    }

    private int positionAt(Node node, int slot) {
        if (node.isLeaf) {
            return slot - node.firstSlot;
        }
        Node child = shape.leafOf(slot);
        while (requireNonNull(child.parent).id != node.id) {
            child = child.parent;
        }
        return child.positionInParent;
    }

    /**
     * Wakes those that wait for this member, once the call is over.
     *
     * @param waitedAt what {@link #arrive} has returned
     */
    @SuppressWarnings("ReferenceEquality")
    void release(int slot, @Nullable Node waitedAt) {
        Node leaf = shape.leafOf(slot);
        if (leaf == waitedAt) {
            return;
        }
        // Other blocks come first, since an idle carrier steals the oldest entry of this carrier's queue.
        for (Node node = leaf.parent; node != waitedAt && node != null; node = node.parent) {
            if (node.joinsBlocks) {
                wakeAt(node, Integer.MAX_VALUE);
            }
        }
        wakeAt(leaf, Integer.MAX_VALUE);
        // The leaves of a block wake each other in a ring. So a member runs soon after it is woken, while it is still
        // in the cache.
        Node block = leaf.parent;
        if (block != null && !block.joinsBlocks) {
            @Nullable Object[] parked = at(block).parked;
            if (parked != null) {
                wake(parked, (leaf.positionInParent + 1) % block.inputs);
            }
        }
    }

    /** Wakes every member, for a call that is over before all have arrived. */
    void wakeAll() {
        for (int id = 0; id < byNode.length; id++) {
            wakeAt(shape.nodes.get(id), Integer.MAX_VALUE);
        }
    }

    /** Wakes the last member of up to {@code most} blocks. */
    void wakeOnePerBlock(int most) {
        int woken = 0;
        for (int id = byNode.length - 1; id >= 0 && shape.nodes.get(id).joinsBlocks; id--) {
            woken += wakeAt(shape.nodes.get(id), most - woken);
        }
    }

    /** Returns how many it has woken. */
    private int wakeAt(Node node, int most) {
        Arrivals arrivals = findAt(node);
        @Nullable Object[] parked = arrivals == null ? null : arrivals.parked;
        int woken = 0;
        for (int position = 0; parked != null && position < parked.length && woken < most; position++) {
            woken += wake(parked, position) ? 1 : 0;
        }
        return woken;
    }

    private static boolean wake(@Nullable Object[] parked, int position) {
        Strand strand = (Strand) (Object) ELEMENT.getVolatile(parked, position);
        if (strand != null) {
            strand.wake();
        }
        return strand != null;
    }

    /** Returns a member's call, or null if it has not arrived. Any thread may ask. */
    @Nullable
    Collective<?> partIn(int slot) {
        Node leaf = shape.leafOf(slot);
        Arrivals arrivals = findAt(leaf);
        return arrivals == null
                ? null
                : (Collective<?>) (Object) ELEMENT.getVolatile(arrivals.parts, slot - leaf.firstSlot);
    }

    /** Returns a view of the members' calls, by slot. All must have arrived. */
    List<Collective<?>> parts() {
        return new AbstractList<>() {
            @Override
            public Collective<?> get(int slot) {
                return requireNonNull(partIn(slot));
            }

            @Override
            public int size() {
                return shape.slots;
            }
        };
    }
}
