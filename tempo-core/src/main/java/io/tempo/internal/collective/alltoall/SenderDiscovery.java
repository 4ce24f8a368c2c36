package io.tempo.internal.collective.alltoall;

import io.tempo.internal.codec.value.PrimitiveArray;
import io.tempo.internal.collective.base.Port;
import java.util.Arrays;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * Tells each node which nodes have sent to it. It is a dissemination barrier whose messages carry one notice for each
 * sender and receiver. As in {@link BruckAlltoall}, a notice moves on in the rounds whose bits are set in its distance.
 *
 * <pre>
 * time      ceil(log2 n) * latency
 * messages  n * ceil(log2 n), for n nodes, with 8 bytes for each notice in about half of the rounds
 * </pre>
 */
public final class SenderDiscovery {
    /** Each round has another pair of ranks, so all can use one step, beyond those of the caller. */
    private static final int STEP = Integer.MAX_VALUE;

    private SenderDiscovery() {}

    /** Returns the ranks that have listed this one among their {@code receivers}, in ascending order. */
    public static int[] run(Port port, IntStream receivers) {
        int ranks = port.ranks();
        // A notice has its sender in the upper half, and its distance in the lower.
        long[] notices = receivers
                .mapToLong(
                        receiver -> (long) port.rank() << Integer.SIZE | Math.floorMod(receiver - port.rank(), ranks))
                .toArray();
        for (int hop = 1; hop < ranks; hop *= 2) {
            notices = relay(port, notices, hop);
        }
        return Arrays.stream(notices)
                .mapToInt(notice -> (int) (notice >> Integer.SIZE))
                .sorted()
                .toArray();
    }

    private static long[] relay(Port port, long[] notices, int hop) {
        long[] leaving =
                Arrays.stream(notices).filter(notice -> (notice & hop) != 0).toArray();
        port.send((port.rank() + hop) % port.ranks(), STEP, PrimitiveArray.LONGS.encode(leaving, 0, leaving.length));
        byte[] arrived = port.receive(Math.floorMod(port.rank() - hop, port.ranks()), STEP)[0];
        return LongStream.concat(Arrays.stream(notices).filter(notice -> (notice & hop) == 0), Arrays.stream((long[])
                        PrimitiveArray.LONGS.decode(arrived)))
                .toArray();
    }
}
