package io.tempo.simulator;

import com.typesafe.config.Config;
import io.tempo.spi.Admissions;
import io.tempo.spi.NodeProcess;
import io.tempo.spi.Store;
import io.tempo.spi.Wire;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Models nodes that are connected to one switch. A frame waits for its sender's link to be free, travels, and then
 * waits for its receiver's link. Frames between two nodes keep their order, as on a TCP connection.
 */
final class Network {
    private static final int MAX_FRAME_BYTES = 512 << 10;

    private final Engine engine;
    private final SplittableRandom random;
    private final List<Port> ports = new CopyOnWriteArrayList<>();
    private final Admissions admissions;
    private final long latencyNanos;
    private final long jitterNanos;
    private final long overheadNanos;
    private final double nanosPerByte;
    private final double lossChance;
    private final double resetChance;

    /** One direction of the connection between two nodes. */
    private static final class Channel {
        long lastArrivalNanos;
        long lastDeliveryNanos;
        int resets;
        int framesToLose;
        long bytesSent;
    }

    Network(Engine engine, List<SimulatedNode> nodes, Admissions admissions, Config settings, SplittableRandom random) {
        this.engine = engine;
        this.random = random;
        this.admissions = admissions;
        ports.addAll(nodes.stream().map(node -> new Port(node, nodes.size())).toList());
        latencyNanos = settings.getDuration("latency", TimeUnit.NANOSECONDS);
        jitterNanos = settings.getDuration("jitter", TimeUnit.NANOSECONDS);
        overheadNanos = settings.getDuration("overhead", TimeUnit.NANOSECONDS);
        nanosPerByte = 1e9 / settings.getBytes("bandwidth");
        lossChance = settings.getDouble("frame-loss");
        resetChance = settings.getDouble("resets");
    }

    /** Connects a node that joins the running job, and has the next index. */
    void add(SimulatedNode node) {
        ports.add(new Port(node, node.index + 1));
    }

    Wire wireOf(SimulatedNode node) {
        return ports.get(node.index);
    }

    private Channel channel(int from, int to) {
        return ports.get(from).channels.computeIfAbsent(to, unused -> new Channel());
    }

    /** Returns the bytes of all frames that a node has sent, by receiver. */
    synchronized Map<Integer, Long> bytesSentBy(int from) {
        Map<Integer, Long> bytes = new HashMap<>();
        ports.get(from).channels.forEach((to, channel) -> bytes.put(to, channel.bytesSent));
        return bytes;
    }

    synchronized void loseNextFrame(int from, int to) {
        channel(from, to).framesToLose++;
    }

    /** Drops all frames that are in flight between two nodes. */
    synchronized void reset(int one, int other) {
        channel(one, other).resets++;
        channel(other, one).resets++;
    }

    /** Multiplies both the transfer time and the latency of a node's link. */
    synchronized void slowDown(int node, double factor) {
        ports.get(node).slowness *= factor;
    }

    void reportLoss(int to, int lost, String reason, long atNanos) {
        Port port = ports.get(to);
        engine.at(atNanos, () -> {
            // A node that is still starting hears of the loss from node 0.
            Wire.Listener listener = port.listener;
            if (port.node.isUp() && listener != null) {
                listener.onNodeLost(lost, reason);
            }
        });
    }

    private synchronized void send(Port from, Port to, byte[] frame) {
        Channel channel = channel(from.node.index, to.node.index);
        channel.bytesSent += frame.length;
        int resetsAtSend = channel.resets;
        long leavesNanos = Math.max(engine.now(), from.outFreeNanos) + overheadNanos;
        long sendingNanos = from.nanosFor(frame);
        from.outFreeNanos = leavesNanos + sendingNanos;
        if (random.nextDouble() < resetChance) {
            reset(from.node.index, to.node.index);
        }
        if (channel.framesToLose > 0 || random.nextDouble() < lossChance) {
            channel.framesToLose = Math.max(0, channel.framesToLose - 1);
            return;
        }
        // StrictMath gives the same bits on every machine.
        double travelNanos = (latencyNanos - jitterNanos * StrictMath.log(1 - random.nextDouble()))
                * Math.max(from.slowness, to.slowness);
        long firstByteNanos = Math.max(channel.lastArrivalNanos, leavesNanos + (long) travelNanos);
        channel.lastArrivalNanos = firstByteNanos;
        engine.at(
                firstByteNanos,
                () -> engine.at(lastByteAt(to, channel, frame, firstByteNanos + sendingNanos), () -> {
                    Wire.Listener listener = to.listener;
                    if (channel.resets == resetsAtSend && to.node.isUp() && !from.node.isDead() && listener != null) {
                        listener.onFrame(from.node.index, frame);
                    }
                }));
    }

    /**
     * Reserves the receiver's link when the frame's first byte arrives, and returns when its last byte does. Reserving
     * it at the send would let a frame that is still far away delay others.
     */
    private synchronized long lastByteAt(Port to, Channel channel, byte[] frame, long earliestNanos) {
        to.inFreeNanos = Math.max(engine.now(), to.inFreeNanos + overheadNanos) + to.nanosFor(frame);
        channel.lastDeliveryNanos = Math.max(channel.lastDeliveryNanos, Math.max(to.inFreeNanos, earliestNanos));
        return channel.lastDeliveryNanos;
    }

    private final class Port implements Wire {
        final SimulatedNode node;
        final int nodesAtStart;
        final Map<Integer, Channel> channels = new HashMap<>();
        volatile @Nullable Listener listener;
        double slowness = 1;
        long outFreeNanos;
        long inFreeNanos;

        Port(SimulatedNode node, int nodesAtStart) {
            this.nodesAtStart = nodesAtStart;
            this.node = node;
        }

        long nanosFor(byte[] frame) {
            return (long) (frame.length * nanosPerByte * slowness);
        }

        @Override
        public int node() {
            return node.index;
        }

        @Override
        public int nodes() {
            return nodesAtStart;
        }

        @Override
        public NodeProcess process() {
            return node.process();
        }

        @Override
        public Optional<Store> store() {
            return Optional.of(node.store());
        }

        @Override
        public Admissions admissions() {
            return admissions;
        }

        @Override
        public int maxFrameBytes() {
            return MAX_FRAME_BYTES;
        }

        @Override
        public void listen(Listener only) {
            listener = only;
        }

        @Override
        public void send(int to, byte[] frame) {
            if (node.isUp()) {
                Network.this.send(this, ports.get(to), frame);
            }
        }

        /** The node's scheduler is closed next, which takes it off the network. */
        @Override
        public void close() {}
    }
}
