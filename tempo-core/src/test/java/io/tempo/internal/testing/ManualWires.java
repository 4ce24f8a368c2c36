package io.tempo.internal.testing;

import io.tempo.spi.Wire;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** The wires of all nodes. A frame stays in memory until {@link #deliver} is called. */
final class ManualWires {
    private final Wire.Listener[] listeners;
    private final List<Frame> inFlight = new ArrayList<>();
    private final Set<Direction> held = new HashSet<>();
    private final Set<Integer> cutOff = new HashSet<>();

    private record Direction(int from, int to) {}

    @SuppressWarnings("ArrayRecordComponent")
    private record Frame(Direction direction, byte[] bytes) {}

    ManualWires(int nodes) {
        listeners = new Wire.Listener[nodes];
    }

    void hold(int from, int to) {
        held.add(new Direction(from, to));
    }

    void release(int from, int to) {
        held.remove(new Direction(from, to));
    }

    void cutOff(int node) {
        cutOff.add(node);
    }

    boolean isCutOff(int node) {
        return cutOff.contains(node);
    }

    /** Delivers the frames that were sent before this call and are not held, and tells whether there were any. */
    boolean deliver() {
        List<Frame> due = inFlight.stream().filter(this::canPass).toList();
        inFlight.removeIf(this::canPass);
        due.forEach(frame -> listeners[frame.direction.to].onFrame(frame.direction.from, frame.bytes));
        return !due.isEmpty();
    }

    private boolean canPass(Frame frame) {
        return !held.contains(frame.direction) && !isCutOff(frame.direction.from) && !isCutOff(frame.direction.to);
    }

    Wire of(int index) {
        return new Wire() {
            @Override
            public int node() {
                return index;
            }

            @Override
            public int nodes() {
                return listeners.length;
            }

            @Override
            public int maxFrameBytes() {
                return 1 << 16;
            }

            @Override
            public void listen(Wire.Listener listener) {
                listeners[index] = listener;
            }

            @Override
            public void send(int node, byte[] frame) {
                inFlight.add(new Frame(new Direction(index, node), frame.clone()));
            }

            @Override
            public void close() {}
        };
    }
}
