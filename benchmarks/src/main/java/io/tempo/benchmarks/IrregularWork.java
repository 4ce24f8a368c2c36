package io.tempo.benchmarks;

import static io.tempo.benchmarks.Laps.check;

import io.tempo.Match;
import io.tempo.Member;
import io.tempo.Message;
import io.tempo.Op;
import io.tempo.Tag;
import java.util.Comparator;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.SplittableRandom;

/** The benchmarks of exchange, drain and lowestKey, and what each is compared with. They give microseconds. */
final class IrregularWork {
    private static final Tag<Integer> WORK = Tag.of("work");
    private static final int HOPS = 10;

    private IrregularWork() {}

    static double measure(Member self, String work, int length) throws Exception {
        return switch (work) {
            case "exchange" -> Laps.micros(self, Laps.rounds(self, round -> exchange(self)));
            case "send-and-barrier" -> Laps.micros(self, Laps.rounds(self, round -> sendAndBarrier(self)));
            case "drain" ->
                Laps.micros(self, repeats -> {
                    for (int repeat = 0; repeat < repeats; repeat++) {
                        drain(self);
                    }
                });
            case "counted-receives" -> Laps.micros(self, Laps.rounds(self, round -> countedReceives(self)));
            case "lowest-key" -> lowestKey(self, length);
            default -> ownQueue(self, length);
        };
    }

    private static int next(Member self) {
        return (self.index() + 1) % self.size();
    }

    private static void exchange(Member self) {
        check(self.exchange(Map.of(next(self), 1)).size() == 1);
    }

    private static void sendAndBarrier(Member self) {
        self.send(next(self), WORK, 1);
        self.barrier();
        check(self.receive(WORK) == 1);
    }

    private static void drain(Member self) throws Exception {
        int[] handled = {0};
        self.send(next(self), WORK, HOPS);
        self.drain(WORK, token -> {
            handled[0]++;
            if (token.value() > 1) {
                self.send(next(self), WORK, token.value() - 1);
            }
        });
        check(handled[0] == HOPS);
    }

    /** The same messages as in {@link #drain}, for members that know how many will come. */
    private static void countedReceives(Member self) {
        for (int hop = 0; hop < HOPS; hop++) {
            self.send(next(self), WORK, hop);
            check(self.receive(WORK) == hop);
        }
        check(self.allreduce(1, Op.sum()) == self.size());
    }

    /** Takes the least key and puts a greater one back, as a search for shortest paths does. */
    private static double lowestKey(Member self, int backlog) throws Exception {
        SplittableRandom random = new SplittableRandom(1);
        Match<Integer> lowest = WORK.lowestKey();
        random.longs(backlog, 0, backlog).forEach(key -> self.send(self.index(), WORK.at(key), 1));
        double micros = Laps.micros(repeats -> {
            for (int repeat = 0; repeat < repeats; repeat++) {
                self.send(self.index(), WORK.at(keyOf(self.receiveMessage(lowest)) + random.nextInt(backlog)), 1);
            }
        });
        self.drain(WORK.anyKey(), left -> {});
        return micros;
    }

    /** As {@link #lowestKey}, for a member that moves each message into a queue of its own. */
    private static double ownQueue(Member self, int backlog) throws Exception {
        SplittableRandom random = new SplittableRandom(1);
        Match<Integer> any = WORK.anyKey();
        PriorityQueue<Message<Integer>> queue = new PriorityQueue<>(Comparator.comparingLong(IrregularWork::keyOf));
        random.longs(backlog, 0, backlog).forEach(key -> queue.add(new Message<>(self.proxy(), WORK.at(key), 1)));
        return Laps.micros(repeats -> {
            for (int repeat = 0; repeat < repeats; repeat++) {
                self.send(self.index(), WORK.at(keyOf(queue.remove()) + random.nextInt(backlog)), 1);
                queue.add(self.receiveMessage(any));
            }
        });
    }

    private static long keyOf(Message<?> message) {
        return message.tag().key().orElseThrow();
    }
}
