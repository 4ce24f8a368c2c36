package io.tempo.benchmarks;

import static io.tempo.benchmarks.Laps.check;

import io.tempo.Actors;
import io.tempo.Chare;
import io.tempo.Keyed;
import io.tempo.KeyedSpec;
import io.tempo.Pending;
import io.tempo.Tempo;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** Tempo's side of the {@link KeyedRows}. It prints one figure: the microseconds of a call, or the bytes of an element. */
public final class KeyedWork {
    /** How many calls with a result a caller keeps under way. */
    static final int WINDOW = 1000;

    private static final int VOID_CALLS = 10_000;

    interface Counter {
        void add(long amount);

        long get();

        Pending<Long> addAndGet(long amount);
    }

    private static final class SimpleCounter implements Counter {
        /** An element usually keeps its self, so that counts towards its size. */
        @SuppressWarnings("UnusedVariable")
        private final Chare self;

        private long count;

        SimpleCounter(Chare self) {
            this.self = self;
        }

        @Override
        public void add(long amount) {
            count += amount;
        }

        @Override
        public long get() {
            return count;
        }

        @Override
        public Pending<Long> addAndGet(long amount) {
            add(amount);
            return Pending.of(count);
        }
    }

    private KeyedWork() {}

    /** Takes the work's name and the number of keys. */
    public static void main(String[] arguments) {
        try (Tempo tempo = Tempo.start()) {
            System.out.println(measure(tempo, arguments[0], Laps.scaled(Integer.parseInt(arguments[1]))));
        }
    }

    static double measure(Tempo tempo, String work, int keys) {
        Keyed<Long, Counter> counters = tempo.keyed(Counter.class, KeyedSpec.named("counters"), SimpleCounter::new);
        Counter actor = tempo.actor(Counter.class, SimpleCounter::new);
        double figure = tempo.fork(self -> switch (work) {
                    case "element-call" -> calls(() -> counters.at(0L));
                    case "actor-call" -> calls(() -> actor);
                    case "element-void" -> voidCalls(() -> counters.at(0L));
                    case "actor-void" -> voidCalls(() -> actor);
                    case "replies" -> replies(counters, keys);
                    case "one-way" -> oneWay(counters, keys);
                    case "idle-bytes" -> idleBytes(counters, keys);
                    default -> throw new IllegalArgumentException("There is no work called " + work + ".");
                })
                .await();
        tempo.stop(Actors.addressOf(actor));
        return figure;
    }

    private static double calls(Supplier<Counter> counter) throws Exception {
        counter.get().add(1);
        return Laps.micros(repeats -> {
            for (int call = 0; call < repeats; call++) {
                check(counter.get().get() == 1);
            }
        });
    }

    private static double voidCalls(Supplier<Counter> counter) throws Exception {
        int each = Laps.scaled(VOID_CALLS);
        return Laps.micros(repeats -> {
                    long before = counter.get().get();
                    for (long call = 0; call < (long) repeats * each; call++) {
                        counter.get().add(1);
                    }
                    check(counter.get().get() == before + (long) repeats * each);
                })
                / each;
    }

    private static double replies(Keyed<Long, Counter> counters, int keys) throws Exception {
        Queue<Pending<Long>> open = new ArrayDeque<>();
        return Laps.micros(repeats -> {
                    for (long call = 0; call < (long) repeats * keys; call++) {
                        open.add(counters.at(call % keys).addAndGet(1));
                        check(open.size() < WINDOW || open.remove().await() > 0);
                    }
                    while (!open.isEmpty()) {
                        check(open.remove().await() > 0);
                    }
                })
                / keys;
    }

    private static double oneWay(Keyed<Long, Counter> counters, int keys) throws Exception {
        return Laps.micros(repeats -> IntStream.range(0, repeats).forEach(repeat -> addToEach(counters, keys))) / keys;
    }

    /** Returns when all the calls have run. */
    private static void addToEach(Keyed<Long, Counter> counters, int keys) {
        for (long key = 0; key < keys; key++) {
            counters.at(key).add(1);
        }
        check(counters.size() == keys);
    }

    private static double idleBytes(Keyed<Long, Counter> counters, int keys) {
        long before = TempoWork.liveBytes();
        addToEach(counters, keys);
        long after = TempoWork.liveBytes();
        counters.all().add(1);
        check(counters.size() == keys && counters.at(keys - 1L).get() == 2);
        return (double) (after - before) / keys;
    }
}
