package io.tempo.internal.collective;

import io.tempo.internal.collective.algorithm.NodeAllgather;
import io.tempo.internal.collective.base.AlgorithmTable;
import io.tempo.internal.collective.base.LocalRank;
import io.tempo.internal.collective.base.Port;
import java.nio.ByteBuffer;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.function.Consumer;

/**
 * Brings the colours and keys of a split to the nodes that need them. If the nodes have many members, they first
 * allgather only their {@link ColorRanges}. If each range overlaps few others, as in a split into rows, only those nodes
 * exchange choices. Otherwise the nodes allgather all choices.
 */
final class SplitChoices {
    private static final int CHOICE_BYTES = 3 * Integer.BYTES + Long.BYTES;

    private SplitChoices() {}

    /** What one member has given to the split. */
    record Choice(int index, int color, int key, long context) {}

    /** Passes on, once each, all other nodes' choices of a colour that is among {@code own}, and maybe further ones. */
    static void exchange(Port port, LocalRank localRank, List<Choice> own, Consumer<Choice> receiver) {
        AlgorithmTable algorithms = localRank.algorithms();
        // The allgather of the ranges has used the steps below this one.
        int step = port.ranks();
        if (AlgorithmTable.comparesColorRanges(port.ranks(), localRank.rankMap().size())) {
            ColorRanges ranges = allgatherRanges(port, algorithms, own);
            if (ranges.mostOverlapping() < AlgorithmTable.MOST_PAIRWISE_NODES) {
                int[] partners = ranges.overlapping(port.rank());
                for (int rank : partners) {
                    port.send(
                            rank,
                            step,
                            encode(own.stream()
                                    .filter(choice -> ranges.includes(rank, choice.color))
                                    .toList()));
                }
                for (int rank : partners) {
                    decode(port.receive(rank, step)[0], receiver);
                }
                return;
            }
        }
        List<byte[][]> byRank = NodeAllgather.run(port, algorithms, new byte[][] {encode(own)}, step);
        for (int rank = 0; rank < port.ranks(); rank++) {
            if (rank != port.rank()) {
                decode(byRank.get(rank)[0], receiver);
            }
        }
    }

    private static ColorRanges allgatherRanges(Port port, AlgorithmTable algorithms, List<Choice> own) {
        IntSummaryStatistics colors = own.stream().mapToInt(Choice::color).summaryStatistics();
        byte[] range = new byte[2 * Integer.BYTES];
        ByteBuffer.wrap(range).putInt(colors.getMin()).putInt(colors.getMax());
        List<byte[][]> byRank = NodeAllgather.run(port, algorithms, new byte[][] {range});
        return new ColorRanges(intsAt(byRank, 0), intsAt(byRank, Integer.BYTES));
    }

    private static int[] intsAt(List<byte[][]> byRank, int offset) {
        return byRank.stream()
                .mapToInt(parts -> ByteBuffer.wrap(parts[0]).getInt(offset))
                .toArray();
    }

    private static byte[] encode(List<Choice> choices) {
        byte[] encoded = new byte[CHOICE_BYTES * choices.size()];
        ByteBuffer target = ByteBuffer.wrap(encoded);
        for (Choice choice : choices) {
            target.putInt(choice.index).putInt(choice.color).putInt(choice.key).putLong(choice.context);
        }
        return encoded;
    }

    private static void decode(byte[] encoded, Consumer<Choice> receiver) {
        ByteBuffer source = ByteBuffer.wrap(encoded);
        while (source.hasRemaining()) {
            receiver.accept(new Choice(source.getInt(), source.getInt(), source.getInt(), source.getLong()));
        }
    }
}
