package io.tempo.contract.generator;

import io.tempo.Member;
import io.tempo.Shared;
import io.tempo.Tag;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** What a member does for the features of irregular work. Every message that arrives changes the member's value. */
final class IrregularActions {
    static final Tag<Shared<long[]>> INPUT = Tag.of("shared input");

    private static final Tag<Long> SPREAD = Tag.of("spread");
    private static final Tag<Long> QUEUED = Tag.of("queued");
    private static final Tag<Shared<List<Shared<long[]>>>> HANDLE = Tag.of("handle");

    private IrregularActions() {}

    private static int pick(Member self, long value) {
        return Math.floorMod(value ^ (value >> 17), self.size());
    }

    static long exchange(Member self, long value) {
        Map<Integer, long[]> outgoing = new HashMap<>();
        for (int count = Math.floorMod(value, 3); count > 0; count--) {
            long[] array = new long[count == 2 ? 600 : 1];
            Arrays.fill(array, value);
            outgoing.put(pick(self, value * count), array);
        }
        long mixed = value;
        for (Map.Entry<Integer, long[]> got : self.exchange(outgoing).entrySet()) {
            mixed = Turn.mix(mixed, got.getKey() + (long) Arrays.hashCode(got.getValue()));
        }
        return mixed;
    }

    static void seed(Member self, long value) {
        self.send(pick(self, value), SPREAD.at(0), value);
    }

    /** The messages are summed, since their order depends on the timing. */
    static long drain(Member self, long value) throws Exception {
        long[] sum = {0};
        self.drain(SPREAD.lowestKey(), message -> {
            long depth = message.tag().key().orElseThrow();
            sum[0] += Turn.mix(message.value(), depth);
            for (int child = 1; child <= 2 && depth < 2; child++) {
                long next = Turn.mix(message.value(), child);
                self.send(pick(self, next), SPREAD.at(depth + 1), next);
            }
        });
        return Turn.mix(value, sum[0]);
    }

    static long useQueue(Member self, long value) {
        for (int item = 0; item < 4; item++) {
            self.send(self.index(), QUEUED.at((value >> (3 * item)) % 5), value + item);
        }
        return Turn.mix(value, self.receive(QUEUED.lowestKey()));
    }

    static long emptyQueue(Member self, long value) {
        long mixed = value;
        while (self.probe(QUEUED.lowestKey())) {
            mixed = Turn.mix(mixed, self.receive(QUEUED.lowestKey()));
        }
        return mixed;
    }

    /** The inner handle is in no state and no message, but only in the outer value. */
    static void share(Member self, int to, long value) {
        self.send(to, HANDLE, self.share(List.of(self.share(new long[] {value}))));
    }

    static long readShared(Member self, long value) {
        Shared<List<Shared<long[]>>> outer = self.receive(HANDLE);
        Shared<long[]> inner = outer.get().getFirst();
        long mixed = Turn.mix(value, inner.get()[0]);
        inner.release();
        outer.release();
        return mixed;
    }

    static long readInput(Member self, long value) {
        Shared<long[]> input = self.receive(INPUT);
        long mixed = Turn.mix(value, input.get()[0]);
        self.barrier();
        input.release();
        return mixed;
    }
}
