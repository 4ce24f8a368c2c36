package io.tempo.internal.collective.alltoall;

import static io.tempo.internal.collective.base.AlgorithmTable.SHORT_ALLTOALL_BYTES;

import io.tempo.internal.bulk.Region;
import io.tempo.internal.collective.base.Port;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * All-to-all by Bruck's algorithm: a message moves on by 1, 2, 4... ranks, in the rounds whose bits are set in its
 * distance. So a node talks to few others, but each byte travels about (log2 n) / 2 times.
 *
 * <pre>
 * time      ceil(log2 n) * (latency + a node's short bytes / (2 * bandwidth)), plus the long messages
 * messages  n * ceil(log2 n), for n nodes, plus the long messages
 * </pre>
 *
 * No node knows the sizes of the others' messages. So each sender decides alone: it sends a long message straight to
 * its receiver, and an empty block takes that message's place in the rounds.
 */
final class BruckAlltoall implements NodeAlltoall {
    private static final byte[] SENT_DIRECTLY = {};

    /** Each round has another pair of ranks, so all can use one step, beyond those of the caller. */
    private static final int RELAY_STEP = Integer.MAX_VALUE;

    private final Port port;
    private final NodeAlltoall direct;

    /** By the distance from sender to receiver: before the rounds this rank's messages, and then those for it. */
    private final byte[][] blocks;

    private boolean hasRelayed;

    BruckAlltoall(Port port) {
        this.port = port;
        direct = new PairwiseAlltoall(port);
        blocks = new byte[port.ranks()][];
        Arrays.fill(blocks, SENT_DIRECTLY);
    }

    @Override
    public void post(int rank, Region into) {
        if (into.shape().bytes() > SHORT_ALLTOALL_BYTES) {
            direct.post(rank, into);
        }
    }

    @Override
    public void send(int rank, byte[]... parts) {
        if (!keepIfShort(rank, parts, null)) {
            direct.send(rank, parts);
        }
    }

    @Override
    public void sendArray(int rank, Region elements, byte[]... parts) {
        if (!keepIfShort(rank, parts, elements)) {
            direct.sendArray(rank, elements, parts);
        }
    }

    private boolean keepIfShort(int rank, byte[][] parts, @Nullable Region elements) {
        boolean isShort = RelayedMessage.bytesOf(parts, elements) <= SHORT_ALLTOALL_BYTES;
        if (isShort) {
            blocks[wrapped(rank - port.rank())] = RelayedMessage.encode(parts, elements);
        }
        return isShort;
    }

    @Override
    public Port.Received receive(int rank) {
        if (!hasRelayed) {
            hasRelayed = true;
            for (int hop = 1; hop < blocks.length; hop *= 2) {
                relay(hop);
            }
        }
        byte[] block = blocks[wrapped(port.rank() - rank)];
        return block.length == 0 ? direct.receive(rank) : RelayedMessage.decode(block);
    }

    private void relay(int hop) {
        int[] moving = IntStream.range(hop, blocks.length)
                .filter(distance -> (distance & hop) != 0)
                .toArray();
        port.send(
                wrapped(port.rank() + hop),
                RELAY_STEP,
                Arrays.stream(moving).mapToObj(distance -> blocks[distance]).toArray(byte[][]::new));
        byte[][] arrived = port.receive(wrapped(port.rank() - hop), RELAY_STEP);
        for (int block = 0; block < moving.length; block++) {
            blocks[moving[block]] = arrived[block];
        }
    }

    private int wrapped(int rank) {
        return Math.floorMod(rank, blocks.length);
    }
}
