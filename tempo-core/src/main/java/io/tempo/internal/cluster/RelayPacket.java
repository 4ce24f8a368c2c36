package io.tempo.internal.cluster;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * A packet of a {@link Multicast} on its way to one subtree.
 *
 * @param attempt tells this attempt to reach the targets from all others of the same origin
 * @param targets the root of the subtree, and then the nodes below it
 * @param inner the packet that each target hands to its handler
 */
@SuppressWarnings("ArrayRecordComponent")
record RelayPacket(int origin, long attempt, List<Target> targets, byte[][] inner) {
    private static final int FIXED_BYTES = 1 + Integer.BYTES + Long.BYTES + Integer.BYTES;
    private static final int RUN_BYTES = 2 * Integer.BYTES + Long.BYTES + 1;

    /**
     * A node that the packet is for, and the packet's place among all that the origin sends there.
     *
     * @param number counts the origin's multicasts to this node, from 1
     * @param awaitsFence whether direct packets come between the multicast before and this one. A fence with this
     *     number then follows them on the link.
     */
    record Target(int node, long number, boolean awaitsFence) {
        private Target plus(int nodes) {
            return new Target(node + nodes, number, awaitsFence);
        }
    }

    RelayPacket to(List<Target> others) {
        return new RelayPacket(origin, attempt, others, inner);
    }

    /**
     * Returns the inner packet with a longer header. The targets are written as runs of neighbours with the same place,
     * so most headers hold one or two runs, however many nodes the subtree has.
     */
    @SuppressWarnings("ByteBufferBackingArray")
    byte[][] encode() {
        List<Integer> starts = new ArrayList<>();
        for (int at = 0; at < targets.size(); at++) {
            if (at == 0 || !targets.get(at).equals(targets.get(at - 1).plus(1))) {
                starts.add(at);
            }
        }
        ByteBuffer header = ByteBuffer.allocate(FIXED_BYTES + RUN_BYTES * starts.size() + inner[0].length);
        header.put(PacketType.RELAY.code).putInt(origin).putLong(attempt).putInt(starts.size());
        for (int run = 0; run < starts.size(); run++) {
            Target first = targets.get(starts.get(run));
            int end = run + 1 < starts.size() ? starts.get(run + 1) : targets.size();
            header.putInt(first.node).putLong(first.number).put((byte) (first.awaitsFence ? 1 : 0));
            header.putInt(end - starts.get(run));
        }
        byte[][] parts = inner.clone();
        parts[0] = header.put(inner[0]).array();
        return parts;
    }

    static RelayPacket decode(byte[][] parts) {
        ByteBuffer header = ByteBuffer.wrap(parts[0]).position(1);
        int origin = header.getInt();
        long attempt = header.getLong();
        List<Target> targets = new ArrayList<>();
        for (int runs = header.getInt(); runs > 0; runs--) {
            Target first = new Target(header.getInt(), header.getLong(), header.get() != 0);
            for (int offset = 0, length = header.getInt(); offset < length; offset++) {
                targets.add(first.plus(offset));
            }
        }
        byte[][] inner = parts.clone();
        inner[0] = Arrays.copyOfRange(parts[0], header.position(), parts[0].length);
        return new RelayPacket(origin, attempt, targets, inner);
    }
}
