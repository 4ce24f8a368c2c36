package io.tempo.samples.nas;

import io.tempo.Member;
import io.tempo.Op;
import io.tempo.Slice;
import io.tempo.samples.support.Block;
import java.util.ArrayList;
import java.util.List;

/** Gives each member of the IS kernel a range of buckets with about the same number of keys, and sends it those keys. */
final class KeyExchange {
    private static final int BUCKETS = 1024;

    private final Member self;
    private final IsProblem problem;
    private final int[] keys;
    private final int shift;
    private final int[] byBucket;
    private int[] received = new int[0];

    /** Prepares to send {@code keys}, which the caller may change between exchanges. */
    KeyExchange(Member self, IsProblem problem, int[] keys) {
        this.self = self;
        this.problem = problem;
        this.keys = keys;
        shift = Integer.numberOfTrailingZeros(problem.bound() / BUCKETS);
        byBucket = new int[keys.length];
    }

    /** Returns this member's share, which is valid until the next call. All members must call it. */
    KeyShare run() {
        int[] counts = new int[BUCKETS];
        Chunks.forEach(keys.length, (from, to) -> count(keys, from, to, shift, counts));
        int[] firstBuckets = divide(self.allreduce(counts, Op.sum()));

        int[] starts = new int[BUCKETS + 1];
        for (int bucket = 0; bucket < BUCKETS; bucket++) starts[bucket + 1] = starts[bucket] + counts[bucket];
        int[] nextPlaces = starts.clone();
        Chunks.forEach(keys.length, (from, to) -> place(keys, from, to, shift, nextPlaces, byBucket));

        List<Integer> lengths = new ArrayList<>();
        for (int member = 0; member < self.size(); member++) {
            lengths.add(starts[firstBuckets[member + 1]] - starts[firstBuckets[member]]);
        }
        int size = send(lengths);
        Block values = new Block(firstBuckets[self.index()] << shift, firstBuckets[self.index() + 1] << shift);
        return new KeyShare(values, received, size);
    }

    private static void count(int[] keys, int from, int to, int shift, int[] counts) {
        for (int i = from; i < to; i++) counts[keys[i] >> shift]++;
    }

    private static void place(int[] keys, int from, int to, int shift, int[] nextPlaces, int[] byBucket) {
        for (int i = from; i < to; i++) {
            int key = keys[i];
            byBucket[nextPlaces[key >> shift]++] = key;
        }
    }

    /** Returns the first bucket of each member, followed by the number of buckets. */
    private int[] divide(int[] totals) {
        int[] firstBuckets = new int[self.size() + 1];
        int bucket = 0;
        long keysSoFar = 0;
        for (int member = 1; member < self.size(); member++) {
            while (keysSoFar * self.size() < (long) problem.keys() * member) keysSoFar += totals[bucket++];
            firstBuckets[member] = bucket;
        }
        firstBuckets[self.size()] = BUCKETS;
        return firstBuckets;
    }

    /** Sends each member its number of keys, and returns how many this member got. */
    private int send(List<Integer> lengths) {
        // The receivers need the lengths first, because both ends of alltoallInto must agree on them.
        List<Integer> arriving = self.alltoall(lengths);
        int size = 0;
        for (int length : arriving) size += length;
        if (size > received.length) {
            // The spare room saves a new array each time that a share grows a little.
            received = new int[size + size / 16];
        }
        self.alltoallInto(consecutive(byBucket, lengths), consecutive(received, arriving));
        return size;
    }

    private static List<Slice<int[]>> consecutive(int[] array, List<Integer> lengths) {
        List<Slice<int[]>> slices = new ArrayList<>();
        int offset = 0;
        for (int length : lengths) {
            slices.add(Slice.of(array, offset, length));
            offset += length;
        }
        return slices;
    }
}
