package io.tempo.samples;

import io.tempo.ArrayProxy;
import io.tempo.ChareProxy;
import io.tempo.Member;
import io.tempo.Tag;
import io.tempo.Tempo;
import io.tempo.samples.support.Block;
import io.tempo.samples.support.Progress;
import java.io.PrintWriter;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import picocli.CommandLine.Command;

/**
 * Counts primes. Later ranges cost more than early ones, so the master hands each range to whichever worker is free.
 */
@Command(name = "farm", description = "Counts primes with a master and workers: select.")
public final class Farm implements Sample {
    private static final int LIMIT = 1_000_000;
    private static final int PRIMES_BELOW_LIMIT = 78_498;
    private static final int TASKS = 200;

    private static final Tag<Boolean> READY = Tag.of("ready");
    private static final Tag<Block> TASK = Tag.of("task");
    private static final Tag<Integer> RESULT = Tag.of("result");
    private static final Tag<Boolean> DISMISS = Tag.of("dismiss");

    private int handedOut;
    private int finished;
    private int dismissed;
    private int primes;

    @Override
    public boolean run(Tempo master, int elements, PrintWriter out) throws Exception {
        ChareProxy address = master.proxy();
        ArrayProxy workers = master.array(elements, self -> work(self, address));
        try (Progress progress = new Progress(0, "farm", TASKS)) {
            master.select()
                    .on(READY, ready -> employ(master, ready.source()))
                    .on(RESULT, result -> {
                        primes += result.value();
                        finished++;
                        progress.step();
                        employ(master, result.source());
                    })
                    .until(() -> dismissed == elements);
        }
        master.join(workers);
        out.println("primes below " + LIMIT + " = " + primes);
        return finished == TASKS && primes == PRIMES_BELOW_LIMIT;
    }

    private void employ(Tempo master, ChareProxy worker) {
        if (handedOut < TASKS) {
            master.send(worker, TASK, Block.of(LIMIT, handedOut++, TASKS));
        } else {
            master.send(worker, DISMISS, true);
            dismissed++;
        }
    }

    private static void work(Member self, ChareProxy master) throws Exception {
        AtomicBoolean done = new AtomicBoolean();
        self.send(master, READY, true);
        self.select()
                .on(TASK, task -> self.send(master, RESULT, countPrimes(task.value())))
                .on(DISMISS, dismissal -> done.set(true))
                .until(done::get);
    }

    private static int countPrimes(Block range) {
        return (int)
                IntStream.range(range.from(), range.to()).filter(Farm::isPrime).count();
    }

    private static boolean isPrime(int number) {
        for (int divisor = 2; divisor * divisor <= number; divisor++) {
            if (number % divisor == 0) {
                return false;
            }
        }
        return number >= 2;
    }
}
