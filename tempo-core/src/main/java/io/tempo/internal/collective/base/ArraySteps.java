package io.tempo.internal.collective.base;

import static java.util.Objects.requireNonNull;

import io.tempo.internal.bulk.ArrayPool;
import io.tempo.internal.bulk.IncomingArray;
import io.tempo.internal.bulk.Region;
import io.tempo.internal.bulk.Shape;
import io.tempo.internal.codec.value.PrimitiveArray;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.List;

/**
 * Sends and receives the long arrays of one collective call in bulk. It takes the arrays that it needs on the way from
 * the node's pool, and {@link #recycle} gives them back.
 */
public final class ArraySteps {
    private final Port port;
    private final ArrayPool pool;
    private final List<Object> borrowed = new ArrayList<>();

    public ArraySteps(Port port, ArrayPool pool) {
        this.port = port;
        this.pool = pool;
    }

    public Port port() {
        return port;
    }

    /** Sends the elements in [from, to) of each of the fold's arrays, as one message. */
    public void send(int rank, int step, Fold fold, int from, int to) {
        List<Region> regions = new ArrayList<>(fold.subtrees().size());
        for (Fold.Subtree subtree : fold.subtrees()) {
            regions.add(Region.ofRange(requireNonNull(subtree.value()), from, to - from));
        }
        port.sendArray(rank, step, Region.joined(regions), fold.encodeBounds());
    }

    /** Receives what {@link #send} has sent. */
    public List<Fold.Subtree> receive(int rank, int step) {
        Port.Received received = port.receiveArray(rank, step);
        Object all = requireNonNull(received.array());
        borrowed.add(all);
        int count = Fold.countIn(received.parts()[0]);
        int length = Array.getLength(all) / count;
        return Fold.decode(received.parts()[0], subtree -> {
            if (count == 1) {
                return all;
            }
            Object own = borrow(all, length);
            System.arraycopy(all, subtree * length, own, 0, length);
            return own;
        });
    }

    /** Returns a fold of copies of the elements in [from, to) of this one's arrays. */
    public Fold slice(Fold fold, int from, int to) {
        Object sample = requireNonNull(fold.subtrees().getFirst().value());
        return fold.slice(from, to, length -> borrow(sample, length));
    }

    private Object borrow(Object sameKind, int length) {
        Object array = pool.take(Shape.flat(requireNonNull(PrimitiveArray.of(sameKind)), length));
        borrowed.add(array);
        return array;
    }

    /** Completes a step whose elements are for a region. That region should have been posted. */
    public void receiveInto(int rank, int step, Region into) {
        place(port.receiveArray(rank, step), into);
    }

    /** Makes sure that a step's elements are in a region, which they fit into. */
    public void place(Port.Received received, Region into) {
        Object array = requireNonNull(received.array());
        if (!IncomingArray.IN_PLACE.equals(array)) {
            requireNonNull(Region.of(array)).copyTo(into);
            pool.recycle(array);
        }
    }

    /** Gives back all arrays that {@link #receive} and {@link #slice} have handed out. */
    public void recycle() {
        for (int array = 0; array < borrowed.size(); array++) {
            pool.recycle(borrowed.get(array));
        }
        borrowed.clear();
    }
}
