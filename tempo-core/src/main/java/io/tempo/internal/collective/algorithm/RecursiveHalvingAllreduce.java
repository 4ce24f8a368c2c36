package io.tempo.internal.collective.algorithm;

import static java.util.Objects.requireNonNull;

import io.tempo.internal.bulk.Region;
import io.tempo.internal.collective.base.ArraySteps;
import io.tempo.internal.collective.base.Fold;
import io.tempo.internal.collective.base.Port;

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
    public static void run(ArraySteps arrays, Fold fold, Object result) {
        Port port = arrays.port();
        Region whole = Region.ofArray(result);
        PowerOfTwoRanks powerOfTwo = new PowerOfTwoRanks(port);
        if (powerOfTwo.isIdle()) {
            arrays.send(port.rank() + 1, NEIGHBOUR_STEP, fold, 0, whole.length());
            port.post(port.rank() + 1, NEIGHBOUR_STEP, whole);
            arrays.receiveInto(port.rank() + 1, NEIGHBOUR_STEP, whole);
            return;
        }
        if (powerOfTwo.actsForTwo()) {
            fold.merge(arrays.receive(port.rank() - 1, NEIGHBOUR_STEP));
        }
        halve(arrays, powerOfTwo, fold, result, 0, whole.length(), 1);
        if (powerOfTwo.actsForTwo()) {
            port.sendArray(port.rank() - 1, NEIGHBOUR_STEP, whole);
        }
    }

    /**
     * Reduces {@code length} elements of the result, from {@code start} on. The arrays of {@code fold} hold just those.
     */
    private static void halve(
            ArraySteps arrays,
            PowerOfTwoRanks powerOfTwo,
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
        arrays.send(partner, 2 * distance, fold, givenFrom, givenFrom + given);
        Fold half = arrays.slice(fold, keptFrom, keptFrom + kept);
        half.merge(arrays.receive(partner, 2 * distance));
        Region theirs = Region.ofRange(result, start + givenFrom, given);
        arrays.port().post(partner, 2 * distance + 1, theirs);

        halve(arrays, powerOfTwo, half, result, start + keptFrom, kept, 2 * distance);

        arrays.port().sendArray(partner, 2 * distance + 1, Region.ofRange(result, start + keptFrom, kept));
        arrays.receiveInto(partner, 2 * distance + 1, theirs);
    }
}
