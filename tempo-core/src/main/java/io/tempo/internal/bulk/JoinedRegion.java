package io.tempo.internal.bulk;

import io.tempo.LimitExceededException;
import java.util.Arrays;
import java.util.List;

/** Other regions of one kind, one after another, or a part of that sequence. */
final class JoinedRegion extends Region {
    private final List<Region> regions;

    /** Where each region ends, counted from this one's first element. The first may begin before that. */
    private final int[] ends;

    private JoinedRegion(List<Region> regions, int[] ends, int length) {
        super(Shape.flat(regions.getFirst().shape().kind(), length));
        this.regions = regions;
        this.ends = ends;
    }

    static JoinedRegion of(List<Region> regions) {
        int[] ends = new int[regions.size()];
        long length = 0;
        for (int index = 0; index < ends.length; index++) {
            length += regions.get(index).length();
            ends[index] = (int) length;
        }
        if (length > Integer.MAX_VALUE) {
            throw new LimitExceededException(
                    "One call cannot move " + length + " elements between two nodes, but at most " + Integer.MAX_VALUE
                            + ". Divide the data among several calls.");
        }
        return new JoinedRegion(regions, ends, (int) length);
    }

    static JoinedRegion partOf(Region whole, int from, int count) {
        return new JoinedRegion(List.of(whole), new int[] {whole.length() - from}, count);
    }

    @Override
    void forEachRun(int from, int count, int done, RunVisitor visitor) {
        // Of equal ends the search may find any, which is fine: no element lies between them.
        int found = Arrays.binarySearch(ends, from);
        for (int index = found >= 0 ? found + 1 : -found - 1, visited = 0; visited < count; index++) {
            Region region = regions.get(index);
            int left = ends[index] - (from + visited);
            int length = Math.min(left, count - visited);
            region.forEachRun(region.length() - left, length, done + visited, visitor);
            visited += length;
        }
    }
}
