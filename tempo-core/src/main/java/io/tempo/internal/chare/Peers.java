package io.tempo.internal.chare;

import static java.util.Objects.requireNonNull;

import io.tempo.internal.codec.Codec;
import io.tempo.internal.heap.Headroom;
import io.tempo.internal.link.Links;
import io.tempo.internal.link.Oversized;
import io.tempo.spi.Environment;
import io.tempo.spi.Wait;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** This node's dealings with the others: what goes onto the links, and where it goes when it comes off them. */
final class Peers implements Links.Receiver {
    private static final int CONTROL_DEPTH = 500;

    /** For control messages and failures, which must get through whatever limits the program has set. */
    final Codec controlCodec;

    final Headroom headroom;

    private final Node node;
    private final Links links;
    private final PeerTally packetsSent;
    private final PeerTally packetsReceived;
    private final AtomicLong tickets = new AtomicLong();
    private final Map<Long, Asked<?>> unanswered = new ConcurrentHashMap<>();
    private final Set<Integer> lost = ConcurrentHashMap.newKeySet();

    private record Asked<A>(int peer, Request<A> request, Signal<A> answer) {
        @SuppressWarnings("unchecked") // The same request made it on the other node.
        void settle(Object value) {
            answer.fire((A) value);
        }

        void giveUp() {
            answer.fire(request.answerOfLostNode());
        }
    }

    Peers(Node node, Environment environment) {
        this.node = node;
        this.controlCodec = new Codec(environment.classLoader(), Integer.MAX_VALUE - 8, CONTROL_DEPTH);
        this.packetsSent = new PeerTally(environment.wire().nodes());
        this.packetsReceived = new PeerTally(environment.wire().nodes());
        this.headroom = new Headroom(environment.scheduler(), environment.wire().node());
        this.links = new Links(environment.wire(), environment.scheduler(), headroom, this);
    }

    void start() {
        node.failures.start();
        links.start();
    }

    void close() {
        links.close();
    }

    /** Returns the nodes that are not lost, in order. */
    int[] allNodes() {
        return IntStream.range(0, node.count)
                .filter(peer -> lost.isEmpty() || !lost.contains(peer))
                .toArray();
    }

    /** Gives a node up, as if the wire had reported its loss. */
    void lose(int peer, String reason) {
        links.lose(peer, reason);
    }

    /** Sends a packet from {@link Packets} to another node. */
    void send(int peer, byte[]... parts) {
        if (Packets.isObservation(parts)) {
            links.send(peer, parts);
            return;
        }
        count(peer, parts, 0);
        try {
            links.send(peer, parts);
        } catch (OutOfMemoryError e) {
            packetsSent.retract(peer);
            throw e;
        }
    }

    /** Sends a packet from {@link Packets#messageHeader}, and a primitive array as it is now. */
    void sendWithArray(int peer, byte[][] parts, Object array) {
        // What is longer than the window needs a copy anyway. Made first, it can fail with nothing sent or counted.
        boolean isLent = Codec.bytesOf(array) <= Links.MOST_LENT_BYTES;
        Object sending = isLent ? array : requireNonNull(node.codec.pack(array));
        count(peer, parts, Codec.bytesOf(array));
        try {
            links.sendWithArray(peer, parts, sending, isLent);
        } catch (OutOfMemoryError e) {
            packetsSent.retract(peer);
            throw e;
        }
    }

    private void count(int peer, byte[][] parts, int moreBytes) {
        if (node.recorder != null) {
            node.recorder.countPacket(peer, parts, moreBytes);
        }
        packetsSent.count(peer);
    }

    long framesResent() {
        return links.framesResent();
    }

    /** Counts a packet before it leaves. Observations are left out. */
    long packetsSent() {
        return packetsSent.sumOver(allNodes());
    }

    /** Counts a packet once it has had its effect. Observations are left out. */
    long packetsReceived() {
        return packetsReceived.sumOver(allNodes());
    }

    /** Holds a sender back while the link to another node is full. The link empties whatever the chares there do. */
    void awaitRoom(Waiter sender, int peer) {
        if (!links.hasRoom(peer)) {
            Signal<Boolean> room = new Signal<>();
            links.whenRoom(peer, () -> room.fire(true));
            sender.await(room, Wait.in(FlowControl.HELD, () -> "for room on the link to node " + peer));
        }
    }

    /** Fires when the other nodes have acknowledged all that was sent to them. */
    Signal<Boolean> drained() {
        Signal<Boolean> drained = new Signal<>();
        links.whenDrained(() -> drained.fire(true));
        return drained;
    }

    void tell(int peer, ControlMessage message) {
        if (peer == node.index) {
            message.applyOn(node);
        } else {
            sendMessage(peer, message, null);
        }
    }

    void tellOthers(int[] peers, ControlMessage message) {
        byte[][] packet = null;
        for (int peer : peers) {
            if (peer != node.index) {
                packet = sendMessage(peer, message, packet);
            }
        }
    }

    /** Returns the packet, to use again. It outlasts a short lack of heap, since somebody may wait for the notice. */
    private byte[][] sendMessage(int peer, ControlMessage message, byte @Nullable [][] encoded) {
        for (int attempt = 1; ; attempt++) {
            try {
                byte[][] packet = encoded != null ? encoded : Packets.message(message, controlCodec);
                send(peer, packet);
                return packet;
            } catch (OutOfMemoryError e) {
                if (!headroom.awaitRoom(attempt)) {
                    throw e;
                }
            }
        }
    }

    <A> Signal<A> ask(int peer, Request<A> request) {
        if (peer == node.index) {
            return request.answerOn(node);
        }
        long ticket = tickets.incrementAndGet();
        Asked<A> asked = new Asked<>(peer, request, new Signal<>());
        unanswered.put(ticket, asked);
        // A loss is marked before the requests are swept, so either the sweep or this check sees the other.
        if (lost.contains(peer)) {
            giveUpOn(peer);
        } else {
            tell(peer, new Ask(node.index, ticket, request));
        }
        return asked.answer;
    }

    <A> Signal<List<A>> askAll(int[] peers, Request<A> request) {
        return Signal.all(
                Arrays.stream(peers).mapToObj(peer -> ask(peer, request)).toList());
    }

    private record Ask(int asker, long ticket, Request<?> request) implements ControlMessage {
        @Override
        public void applyOn(Node node) {
            request.answerOn(node)
                    .subscribe(answer -> node.peers.tell(asker, new Answer(ticket, answer, isObservation())));
        }

        @Override
        public boolean isObservation() {
            return request.isObservation();
        }
    }

    private record Answer(long ticket, Object value, boolean isObservation) implements ControlMessage {
        @Override
        public void applyOn(Node node) {
            Asked<?> asked = node.peers.unanswered.remove(ticket);
            if (asked != null) {
                asked.settle(value);
            }
        }
    }

    @Override
    public void onMessage(int peer, byte[][] parts, @Nullable Object array) {
        try {
            Packets.dispatch(node, peer, parts, array);
        } catch (OutOfMemoryError e) {
            long bytes = Codec.bytesOf(array);
            for (byte[] part : parts) {
                bytes += part.length;
            }
            Oversized packet = new Oversized(peer, node.index, bytes);
            if (Packets.hasFallback(parts)) {
                Packets.dispatchOversized(node, parts, packet);
            } else {
                node.failures.onMessageDropped(packet);
            }
        }
        if (!Packets.isObservation(parts)) {
            packetsReceived.count(peer);
        }
    }

    @Override
    public void onOversized(byte[][] parts, Oversized message) {
        Packets.dispatchOversized(node, parts, message);
        if (!Packets.isObservation(parts)) {
            packetsReceived.count(message.sender());
        }
    }

    @Override
    public void onHeapFull() {
        node.failures.onHeapFull();
    }

    @Override
    public void onNodeLost(int peer, String reason) {
        // The failure comes first, or a join could get the lost node's stand-in answer and take it for a clean end.
        if (!node.losses.absorb(peer, reason)) {
            node.failures.onNodeLost(peer, reason);
        }
        lost.add(peer);
        giveUpOn(peer);
        node.stepping.onLoss();
        if (peer == 0) {
            node.shutdown.onMainNodeLost();
        }
    }

    private void giveUpOn(int peer) {
        unanswered.forEach((ticket, asked) -> {
            if (asked.peer == peer && unanswered.remove(ticket, asked)) {
                asked.giveUp();
            }
        });
    }
}
