package io.tempo.internal.collective.algorithm;

import io.tempo.internal.bulk.Region;
import io.tempo.internal.codec.value.PrimitiveArray;
import io.tempo.internal.collective.base.AlgorithmTable;
import io.tempo.internal.collective.base.ArraySteps;
import io.tempo.internal.collective.base.LocalRank;
import io.tempo.internal.collective.base.Port;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.jspecify.annotations.Nullable;

/**
 * Broadcasts primitive elements from one node to all. Only the root may know how many there are, so the root picks the
 * algorithm. Its first message holds a plan, and also the elements unless they follow in a pipeline.
 */
public final class NodeBcast {
    private static final int PLAN_BYTES = 2 + 3 * Integer.BYTES;
    private static final int WHOLE = 0;

    private NodeBcast() {}

    /**
     * The elements that are broadcast.
     *
     * @param isEncoded whether they are the codec's form of some other value
     */
    public record Value(Region elements, boolean isEncoded) {}

    @SuppressWarnings("ByteBufferBackingArray")
    public static void send(Port port, LocalRank localRank, Value value) {
        Region elements = value.elements.part(0, value.elements.length());
        PrimitiveArray kind = elements.shape().kind();
        long bytes = elements.shape().bytes();
        AlgorithmTable algorithms = localRank.algorithms();
        int fanOut = switch (algorithms.bcast(port.ranks(), bytes)) {
            case CHAIN -> 1;
            case BINARY_TREE -> 2;
            default -> WHOLE;
        };
        int segment = fanOut == WHOLE ? 0 : algorithms.segmentBytes(port.ranks(), bytes, fanOut) / kind.elementBytes();
        byte[] plan = ByteBuffer.allocate(PLAN_BYTES)
                .put((byte) kind.code())
                .put((byte) (value.isEncoded ? 1 : 0))
                .putInt(elements.length())
                .putInt(fanOut)
                .putInt(segment)
                .array();
        BinomialTree tree = new BinomialTree(port, port.rank());
        if (fanOut != WHOLE) {
            BinomialBcast.forward(port, tree, plan);
            PipelinedBcast.run(
                    new ArraySteps(port, localRank.codec().arrays()), port.rank(), fanOut, segment, elements);
        } else if (bytes >= Region.LONG_BYTES) {
            BinomialBcast.forward(port, tree, elements, new byte[][] {plan});
        } else {
            ByteBuffer encoded = ByteBuffer.allocate((int) bytes).order(ByteOrder.LITTLE_ENDIAN);
            elements.encode(0, elements.length(), encoded);
            BinomialBcast.forward(port, tree, plan, encoded.array());
        }
    }

    /** Receives into {@code target}, which has the root's type and size, or into a new array if it is null. */
    public static Value receive(Port port, LocalRank localRank, int rootRank, @Nullable Region target) {
        BinomialTree tree = new BinomialTree(port, rootRank);
        ArraySteps arrays = new ArraySteps(port, localRank.codec().arrays());
        Region into = target == null ? null : target.part(0, target.length());
        if (into != null && into.shape().bytes() >= Region.LONG_BYTES) {
            port.post(tree.parent(), 0, into);
        }
        Port.Received first = port.receiveArray(tree.parent(), 0);
        ByteBuffer plan = ByteBuffer.wrap(first.parts()[0]);
        PrimitiveArray kind = PrimitiveArray.withCode(plan.get());
        boolean isEncoded = plan.get() == 1;
        int length = plan.getInt();
        int fanOut = plan.getInt();
        if (first.array() != null) {
            if (into == null) {
                into = Region.ofArray(first.array());
            } else {
                arrays.place(first, into);
            }
            BinomialBcast.forward(port, tree, into, first.parts());
        } else {
            BinomialBcast.forward(port, tree, first.parts());
            into = into != null ? into : Region.ofArray(kind.newArray(length));
            if (fanOut == WHOLE) {
                into.decode(ByteBuffer.wrap(first.parts()[1]).order(ByteOrder.LITTLE_ENDIAN), 0, length);
            } else {
                PipelinedBcast.run(arrays, rootRank, fanOut, plan.getInt(), into);
            }
        }
        return new Value(into, isEncoded);
    }
}
