package io.tempo.pekko;

import io.tempo.spi.Wire;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.pekko.actor.ActorRef;
import org.apache.pekko.actor.Address;
import org.apache.pekko.cluster.Member;

/**
 * A wire through an application's Artery, between the {@link HostedNode} actors of a job. The {@code on} methods belong
 * to this node's actor. A node is lost when its actor ends, or when the cluster has long found it unreachable; whether
 * to down it is left to the application.
 */
final class HostWire implements Wire {
    /** The sender's index, what the message is, and the count of frames that it belongs to. */
    private static final int HEADER_BYTES = Integer.BYTES + 1 + Long.BYTES;

    private static final byte FRAME = 0;
    private static final byte FRAME_THAT_ASKS = 1;
    private static final byte RECEIPT = 2;
    private static final byte[] EMPTY = {};

    private final Host host;
    private final int self;
    private final List<ActorRef> roster;
    private final int messageBytes;
    private final Duration failureTimeout;
    private final Inbound inbound;
    private final Throttle[] throttles;
    private final long[] ticksUnreachable;

    HostWire(Host host, int self, List<ActorRef> roster, int messageBytes, Duration failureTimeout, Inbound inbound) {
        this.host = host;
        this.self = self;
        this.roster = roster;
        this.messageBytes = messageBytes;
        this.failureTimeout = failureTimeout;
        this.inbound = inbound;
        ticksUnreachable = new long[roster.size()];
        throttles = new Throttle[roster.size()];
        Arrays.setAll(
                throttles,
                node -> new Throttle(
                        host.shareOfQueue(),
                        (count, wantsReceipt, frame) ->
                                tell(node, wantsReceipt ? FRAME_THAT_ASKS : FRAME, count, frame)));
    }

    private void tell(int node, byte kind, long count, byte[] frame) {
        ByteBuffer message = ByteBuffer.allocate(HEADER_BYTES + frame.length);
        roster.get(node)
                .tell(message.putInt(self).put(kind).putLong(count).put(frame).array(), ActorRef.noSender());
    }

    void onMessage(byte[] message) {
        ByteBuffer header = ByteBuffer.wrap(message);
        int sender = header.getInt();
        byte kind = header.get();
        long count = header.getLong();
        if (kind == RECEIPT) {
            throttles[sender].onReceipt(count);
        } else if (kind == FRAME_THAT_ASKS) {
            tell(sender, RECEIPT, count, EMPTY);
        }
        if (header.hasRemaining()) {
            inbound.onFrame(sender, Arrays.copyOfRange(message, HEADER_BYTES, message.length));
        }
    }

    void onEnded(ActorRef peer) {
        inbound.onNodeLost(roster.indexOf(peer), peer.path().address() + " has left the job or the cluster");
    }

    /** Silence is counted in ticks, so a cluster that is suspended as a whole has time to hear from its members again. */
    void onTick() {
        if (roster.size() == 1) {
            return;
        }
        if (host.cluster().isTerminated()) {
            loseAll("node " + self + " is no longer in the cluster");
            return;
        }
        Set<Address> unreachable = host.cluster().state().getUnreachable().stream()
                .map(Member::address)
                .collect(Collectors.toSet());
        for (int node = 0; node < roster.size(); node++) {
            Address address = roster.get(node).path().address();
            ticksUnreachable[node] = node != self && unreachable.contains(address) ? ticksUnreachable[node] + 1 : 0;
            if (ticksUnreachable[node] > failureTimeout.dividedBy(HostedNode.TICK)) {
                inbound.onNodeLost(
                        node,
                        address + " has been unreachable for " + ClusterSettings.describe(failureTimeout)
                                + " (tempo.cluster.failure-timeout)");
            } else if (!inbound.isLost(node)) {
                throttles[node].askAgainIfStalled();
            }
        }
    }

    void loseAll(String reason) {
        for (int node = 0; node < roster.size(); node++) {
            if (node != self) {
                inbound.onNodeLost(node, reason);
            }
        }
    }

    @Override
    public int node() {
        return self;
    }

    @Override
    public int nodes() {
        return roster.size();
    }

    @Override
    public int maxFrameBytes() {
        return messageBytes - HEADER_BYTES;
    }

    @Override
    public void listen(Listener listener) {
        inbound.listen(listener);
    }

    @Override
    public void send(int node, byte[] frame) {
        throttles[node].send(frame);
    }

    /** The others learn of it by watching the actor. */
    @Override
    public void close() {
        inbound.close();
        host.system().stop(roster.get(self));
    }
}
