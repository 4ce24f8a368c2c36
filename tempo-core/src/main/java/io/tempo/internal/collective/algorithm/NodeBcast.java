package io.tempo.internal.collective.algorithm;

import static java.util.Objects.requireNonNull;

import io.tempo.internal.codec.value.PrimitiveArray;
import io.tempo.internal.collective.base.AlgorithmTable;
import io.tempo.internal.collective.base.Port;
import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Broadcasts a primitive array from one node to all. Only the root knows its length, so the root picks the algorithm.
 * Its first message holds either the whole array, or the fan-out and segment size of a pipeline.
 */
public final class NodeBcast {
    private static final int PLAN_BYTES = 2 + 3 * Integer.BYTES;
    private static final int WHOLE = 0;

    private NodeBcast() {}

    /**
     * The array that is broadcast.
     *
     * @param isEncoded whether the array is the codec's form of some other value
     */
    public record Value(Object array, boolean isEncoded) {}

    public static void send(Port port, AlgorithmTable algorithms, Value value) {
        PrimitiveArray kind = requireNonNull(PrimitiveArray.of(value.array));
        int length = Array.getLength(value.array);
        long bytes = kind.bytesOf(value.array);
        int fanOut = switch (algorithms.bcast(port.ranks(), bytes)) {
            case CHAIN -> 1;
            case BINARY_TREE -> 2;
            default -> WHOLE;
        };
        int segment = fanOut == WHOLE ? 0 : algorithms.segmentBytes(port.ranks(), bytes, fanOut) / kind.elementBytes();
        byte[] plan = ByteBuffer.allocate(PLAN_BYTES)
                .put((byte) kind.code())
                .put((byte) (value.isEncoded ? 1 : 0))
                .putInt(length)
                .putInt(fanOut)
                .putInt(segment)
                .array();
        if (fanOut == WHOLE) {
            BinomialBcast.run(port, port.rank(), new byte[][] {plan, kind.encode(value.array, 0, length)});
        } else {
            BinomialBcast.run(port, port.rank(), new byte[][] {plan});
            PipelinedBcast.run(port, port.rank(), fanOut, segment, value.array);
        }
    }

    /** Receives into {@code target}, which has the root's type and length, or into a new array if it is null. */
    public static Value receive(Port port, int rootRank, @Nullable Object target) {
        byte[][] first = BinomialBcast.run(port, rootRank, new byte[0][]);
        ByteBuffer plan = ByteBuffer.wrap(first[0]);
        PrimitiveArray kind = PrimitiveArray.withCode(plan.get());
        boolean isEncoded = plan.get() == 1;
        int length = plan.getInt();
        int fanOut = plan.getInt();
        Object array = target != null ? target : kind.newArray(length);
        if (fanOut == WHOLE) {
            kind.read(first[1], 0, array, 0, length);
        } else {
            PipelinedBcast.run(port, rootRank, fanOut, plan.getInt(), array);
        }
        return new Value(array, isEncoded);
    }
}
