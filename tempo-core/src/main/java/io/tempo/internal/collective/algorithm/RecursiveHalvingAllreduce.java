package io.tempo.internal.collective.algorithm;

import static java.util.Objects.requireNonNull;

import io.tempo.internal.codec.value.PrimitiveArray;
import io.tempo.internal.collective.base.Fold;
import io.tempo.internal.collective.base.Port;
import java.lang.reflect.Array;

/**
 * Allreduce of a long array by Rabenseifner's algorithm: a reduce-scatter that halves a node's elements in each round,
 * and an allgather that doubles them again. The nearest ranks exchange first, which keeps the order of the fold.
 *
 * <pre>
 * time      2 * log2 p * latency + (s + 1) * bytes / bandwidth, and two rounds with all bytes if n > p
 * messages  2 * p * log2 p + 2 * (n - p)
 * </pre>
 *
 * There are n nodes, p is the largest power of two up to n, and a node sends s subtrees of the fold.
 */
public final class RecursiveHalvingAllreduce {
    private static final int NEIGHBOUR_STEP = 0;

    private RecursiveHalvingAllreduce() {}

    /** Writes the whole fold to {@code result}, which may be one of the fold's own arrays. */
    public static void run(Port port, Fold fold, Object result) {
        PrimitiveArray kind = requireNonNull(PrimitiveArray.of(result));
        int length = Array.getLength(result);
        PowerOfTwoRanks powerOfTwo = new PowerOfTwoRanks(port);
        if (powerOfTwo.isIdle()) {
            port.send(port.rank() + 1, NEIGHBOUR_STEP, fold.encodeSlice(kind, 0, length));
            kind.read(port.receive(port.rank() + 1, NEIGHBOUR_STEP)[0], 0, result, 0, length);
            return;
        }
        if (powerOfTwo.actsForTwo()) {
            fold.merge(Fold.decodeSlice(kind, port.receive(port.rank() - 1, NEIGHBOUR_STEP)));
        }
        halve(port, powerOfTwo, kind, fold, result, 0, length, 1);
        if (powerOfTwo.actsForTwo()) {
            port.send(port.rank() - 1, NEIGHBOUR_STEP, kind.encode(result, 0, length));
        }
    }

    /**
     * Reduces {@code length} elements of the result, from {@code start} on. The arrays of {@code fold} hold just those.
     */
    private static void halve(
            Port port,
            PowerOfTwoRanks powerOfTwo,
            PrimitiveArray kind,
            Fold fold,
            Object result,
            int start,
            int length,
            int distance) {
        if (distance == powerOfTwo.participants()) {
            System.arraycopy(requireNonNull(fold.result()), 0, result, start, length);
            return;
        }
        int partner = powerOfTwo.partner(distance);
        boolean keepsLower = (powerOfTwo.participant() & distance) == 0;
        int keptFrom = keepsLower ? 0 : length / 2;
        int kept = keepsLower ? length / 2 : length - length / 2;
        int givenFrom = keepsLower ? kept : 0;
        int given = length - kept;
        port.send(partner, 2 * distance, fold.encodeSlice(kind, givenFrom, givenFrom + given));
        Fold half = fold.slice(kind, keptFrom, keptFrom + kept);
        half.merge(Fold.decodeSlice(kind, port.receive(partner, 2 * distance)));
        halve(port, powerOfTwo, kind, half, result, start + keptFrom, kept, 2 * distance);
        port.send(partner, 2 * distance + 1, kind.encode(result, start + keptFrom, kept));
        kind.read(port.receive(partner, 2 * distance + 1)[0], 0, result, start + givenFrom, given);
    }
}
