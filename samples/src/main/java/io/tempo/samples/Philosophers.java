package io.tempo.samples;

import io.tempo.ArrayProxy;
import io.tempo.Chare;
import io.tempo.ChareProxy;
import io.tempo.Member;
import io.tempo.Tag;
import io.tempo.Tempo;
import java.io.PrintWriter;
import picocli.CommandLine.Command;

/**
 * The dining philosophers. Each fork is a chare. While a philosopher holds it, it receives only from that philosopher,
 * so other requests wait in its mailbox. The holder adds one to the fork's count of uses. If two could hold a fork at
 * once, the final count would be too low.
 */
@Command(name = "philosophers", description = "Seats the dining philosophers: a selective receive as a lock.")
public final class Philosophers implements Sample {
    private static final int MEALS = 100;

    private static final Tag<Boolean> REACH = Tag.of("reach");
    private static final Tag<Long> PICK_UP = Tag.of("pick up");
    private static final Tag<Long> PUT_DOWN = Tag.of("put down");

    @Override
    public boolean run(Tempo tempo, int elements, PrintWriter out) {
        ArrayProxy forks = tempo.array(Math.max(2, elements), Philosophers::beFork);
        tempo.join(tempo.array(elements, self -> dine(self, forks)));
        long uses = 0;
        for (ChareProxy fork : forks) {
            uses += pickUp(tempo, fork);
        }
        tempo.stop(forks);
        out.println("meals = " + uses / 2);
        return uses == 2L * MEALS * elements;
    }

    private static void beFork(Member self) {
        long uses = 0;
        while (true) {
            ChareProxy holder = self.receiveMessage(REACH).source();
            self.send(holder, PICK_UP, uses);
            uses = self.receive(PUT_DOWN.from(holder));
        }
    }

    /** Everyone takes the lower-numbered fork first, so no cycle of waits can form. */
    private static void dine(Member self, ArrayProxy forks) {
        int right = (self.index() + 1) % forks.size();
        ChareProxy first = forks.at(Math.min(self.index(), right));
        ChareProxy second = forks.at(Math.max(self.index(), right));
        for (int meal = 0; meal < MEALS; meal++) {
            long usesOfFirst = pickUp(self, first);
            long usesOfSecond = pickUp(self, second);
            self.send(first, PUT_DOWN, usesOfFirst + 1);
            self.send(second, PUT_DOWN, usesOfSecond + 1);
        }
    }

    private static long pickUp(Chare self, ChareProxy fork) {
        self.send(fork, REACH, true);
        return self.receive(PICK_UP.from(fork));
    }

    @Override
    public int defaultElements(Tempo tempo) {
        return 5;
    }
}
