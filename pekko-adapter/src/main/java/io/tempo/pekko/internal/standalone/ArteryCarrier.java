package io.tempo.pekko.internal.standalone;

import static java.util.Objects.requireNonNull;

import io.tempo.pekko.internal.config.Endpoint;
import io.tempo.pekko.internal.config.Secret;
import io.tempo.pekko.internal.wire.Carrier;
import io.tempo.pekko.internal.wire.FailureDetector;
import io.tempo.pekko.internal.wire.Fault;
import io.tempo.pekko.internal.wire.Heartbeat;
import io.tempo.pekko.internal.wire.Inbound;
import io.tempo.spi.Wire;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.pekko.actor.ActorRef;
import org.jspecify.annotations.Nullable;

/**
 * Carries each frame as a Pekko message to an actor on the other node. The message starts with a token that proves that
 * the sender knows the job's secret, and with the sender's index. A heartbeat has the complement of that index,
 * and the {@link Heartbeat} in place of a frame.
 */
final class ArteryCarrier implements Carrier {
    private static final String ACTOR = "frames";
    private static final int TOKEN_BYTES = 16;
    private static final int HEADER_BYTES = TOKEN_BYTES + Integer.BYTES;

    private final PekkoNode pekko;
    private final Inbound inbound;
    private final Wire.Listener frames;
    private final byte[] header = new byte[HEADER_BYTES];
    private final Set<Integer> heard = ConcurrentHashMap.newKeySet();
    private volatile List<ActorRef> peers = List.of();
    private volatile @Nullable FailureDetector failureDetector;
    private volatile boolean isClosed;
    private int self;
    private @Nullable ActorRef receiver;
    private @Nullable Thread heartbeatThread;

    /** Frames go to {@code frames}, and all other events to {@code inbound}. */
    ArteryCarrier(PekkoNode pekko, Inbound inbound, Wire.Listener frames) {
        this.frames = frames;
        this.pekko = pekko;
        this.inbound = inbound;
    }

    @Override
    public int dataPort() {
        return 0;
    }

    @Override
    public void admit(int index, Secret jobSecret) {
        self = index;
        byte[] token = Arrays.copyOf(jobSecret.derive("frame pass"), TOKEN_BYTES);
        ByteBuffer.wrap(header).put(token).putInt(self);
        receiver = pekko.receive(ACTOR, message -> {
            if (message.length >= HEADER_BYTES && MessageDigest.isEqual(token, Arrays.copyOf(message, TOKEN_BYTES))) {
                take(ByteBuffer.wrap(message).position(TOKEN_BYTES));
            }
        });
    }

    private void take(ByteBuffer message) {
        int sender = message.getInt();
        heard.add(sender < 0 ? ~sender : sender);
        FailureDetector started = failureDetector;
        if (sender >= 0) {
            frames.onFrame(sender, message);
        } else if (started != null) {
            started.onHeartbeat(~sender, message.getInt());
        }
    }

    @Override
    public void start(List<Endpoint> endpoints, FailureDetector detector) {
        connect(endpoints, detector);
        pekko.system.registerOnTermination(() -> inbound.leave(Fault.PEKKO_STOPPED));
        // Heartbeats have a thread of their own, because Pekko's scheduler stops when the heap is full.
        heartbeatThread = Thread.ofPlatform().name("tempo-heartbeat").daemon().start(() -> runHeartbeats(detector));
    }

    /** Takes the place of {@link #start} if another carrier runs the failure detector. */
    void connect(List<Endpoint> endpoints, FailureDetector detector) {
        failureDetector = detector;
        peers = IntStream.range(0, endpoints.size())
                .mapToObj(node -> node == self ? requireNonNull(receiver) : pekko.actorAt(endpoints.get(node), ACTOR))
                .toList();
    }

    @Override
    public void onPeerAdded(Endpoint endpoint) {
        peers = Stream.concat(peers.stream(), Stream.of(pekko.actorAt(endpoint, ACTOR)))
                .toList();
    }

    private void runHeartbeats(FailureDetector detector) {
        while (!isClosed) {
            try {
                tick(detector);
            } catch (OutOfMemoryError e) {
                if (detector.skipTick()) {
                    inbound.leave(Fault.FULL_HEAP);
                }
            }
            LockSupport.parkNanos(FailureDetector.TICK.toNanos());
        }
    }

    /**
     * This node also sends a heartbeat to itself. If that one does not arrive, this node's Pekko is at fault, so the
     * silence of the other nodes is not counted.
     */
    private void tick(FailureDetector detector) {
        Fault fault = inbound.fault();
        if (fault != null) {
            inbound.leave(fault);
        } else if (takeSignOfLife(self)) {
            detector.tick();
        } else if (detector.skipTick()) {
            inbound.leave(Fault.PEKKO_STOPPED);
        }
        sendHeartbeat(self, Heartbeat.PONG);
    }

    @Override
    public void sendHeartbeat(int node, int heartbeat) {
        byte[] message = Arrays.copyOf(header, HEADER_BYTES + Integer.BYTES);
        ByteBuffer.wrap(message).position(TOKEN_BYTES).putInt(~self).putInt(heartbeat);
        peers.get(node).tell(message, ActorRef.noSender());
    }

    @Override
    public boolean takeSignOfLife(int node) {
        return heard.remove(node);
    }

    @Override
    public int maxFrameBytes() {
        return pekko.maxMessageBytes - HEADER_BYTES;
    }

    @Override
    public void send(int node, ByteBuffer frame) {
        byte[] message = Arrays.copyOf(header, HEADER_BYTES + frame.limit());
        frame.get(0, message, HEADER_BYTES, frame.limit());
        peers.get(node).tell(message, ActorRef.noSender());
    }

    @Override
    public boolean poll() {
        return false;
    }

    /** The receiving actor needs no closing. It ends with the ActorSystem, which also flushes what was sent. */
    @Override
    public void close() {
        isClosed = true;
        LockSupport.unpark(heartbeatThread);
        peers = peers.stream().map(peer -> pekko.system.deadLetters()).toList();
    }
}
