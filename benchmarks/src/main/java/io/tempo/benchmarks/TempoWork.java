package io.tempo.benchmarks;

import static io.tempo.benchmarks.Laps.check;

import io.tempo.ArrayProxy;
import io.tempo.ChareProxy;
import io.tempo.Computation;
import io.tempo.Member;
import io.tempo.Op;
import io.tempo.Tag;
import io.tempo.Tempo;
import io.tempo.samples.nas.Cg;
import io.tempo.samples.nas.CgMatrix;
import io.tempo.samples.nas.CgProblem;
import io.tempo.samples.nas.CgSolver;
import io.tempo.samples.support.Block;
import java.time.Duration;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Tempo's side of each benchmark, on the public API. It prints one figure: microseconds, unless the work says otherwise. */
public final class TempoWork {
    private static final Tag<double[]> REALS = Tag.of("reals");
    private static final Tag<Integer> NUMBER = Tag.of("number");

    private TempoWork() {}

    /** Takes the work's name, a count of members or messages, and a length in doubles. */
    public static void main(String[] arguments) throws Exception {
        try (Tempo tempo = Tempo.start()) {
            System.out.println(
                    measure(tempo, arguments[0], Integer.parseInt(arguments[1]), Integer.parseInt(arguments[2])));
        }
    }

    static double measure(Tempo tempo, String work, int fullCount, int length) throws Exception {
        int count = Laps.scaled(fullCount);
        return switch (work) {
            case "round-trip" -> first(tempo, 2, self -> roundTrip(self, length));
            case "round-trip-into" ->
                first(tempo, 2, self -> rounds(self, TrafficWork.operation(self, "round-trip", length)));
            case "allreduce" -> first(tempo, count, TempoWork::allreduce);
            case "allreduce-each" -> first(tempo, count, TempoWork::allreduce) / count;
            case "allreduce-in-place",
                    "bcast-in-place",
                    "allgather",
                    "allgather-in-place",
                    "alltoall",
                    "alltoall-into" ->
                first(tempo, count, self -> rounds(self, CollectiveWork.operation(self, work, length)));
            case "exchange", "send-and-barrier", "drain", "counted-receives", "lowest-key", "own-queue" ->
                first(tempo, count, self -> IrregularWork.measure(self, work, length));
            case "split-into-pairs" ->
                Laps.processorMicros(
                        repeats -> IntStream.range(0, repeats).forEach(repeat -> splitIntoPairs(tempo, count)));
            case "ring" -> first(tempo, count, TempoWork::ring) / count;
            case "one-way" -> first(tempo, 2, self -> oneWay(self, count));
            case "many-senders" -> first(tempo, 1 + Laps.scaled(length), self -> manySenders(self, count));
            case "order-round-trip" -> first(tempo, 2, TempoWork::orderRoundTrip);
            case "spawn" -> first(tempo, 1, self -> Laps.micros(repeats -> spawn(self, count * repeats)));
            case "last-first" ->
                first(tempo, 1, self -> Laps.micros(repeats -> takeLastFirst(self, count, repeats))) / count;
            case "crowd-each" ->
                Laps.micros(repeats -> IntStream.range(0, repeats).forEach(repeat -> crowd(tempo, count))) / count;
            case "large-each" -> first(tempo, 2, self -> largeMessage(self, count)) / count;
            case "unread-each" ->
                first(tempo, 1, self -> Laps.micros(repeats -> queueAndTake(self, count, repeats))) / count;
            case "nested-each" -> first(tempo, 1, self -> nested(self, count)) / count;
            case "crowd" -> crowd(tempo, count);
            case "checkpoint" -> StepsWork.checkpoint(count);
            case "plain-write" -> StepsWork.plainWrite(count);
            case "ten-allreduces" -> tenAllreduces(tempo, count);
            case "idle-bytes" -> idleBytes(tempo, count);
            case "idle-percent" -> idlePercent(tempo, count);
            case "split-growth" -> first(tempo, count, self -> splitGrowth(self, Laps.scaled(length)));
            case "cg" -> first(tempo, count, self -> cg(Cg.solver(self, problem()), self));
            case "cg-serial" ->
                cg(CgSolver.serial(new CgMatrix(problem(), Block.of(problem().order(), 0, 1))), null);
            default -> throw new IllegalArgumentException("There is no work called " + work + ".");
        };
    }

    private static double first(Tempo tempo, int members, Computation<Member, Double> body) {
        return tempo.compute(members, body).getFirst();
    }

    private static double roundTrip(Member self, int length) throws Exception {
        double[] value = new double[length];
        value[length - 1] = 1;
        int other = 1 - self.index();
        return Laps.micros(self, repeats -> {
            for (int i = 0; i < repeats; i++) {
                if (other == 1) {
                    self.send(other, REALS, value);
                    check(self.receive(other, REALS)[length - 1] == 1);
                } else {
                    self.send(other, REALS, self.receive(other, REALS));
                }
            }
        });
    }

    private static double allreduce(Member self) throws Exception {
        return Laps.micros(self, repeats -> {
            for (int i = 0; i < repeats; i++) {
                check(self.allreduce((double) i, Op.sum()) == (double) i * self.size());
            }
        });
    }

    private static double rounds(Member self, IntConsumer operation) throws Exception {
        return Laps.micros(self, Laps.rounds(self, operation));
    }

    /** The number of members is even. */
    private static void splitIntoPairs(Tempo tempo, int members) {
        tempo.join(tempo.array(members, self -> {
            int pair = self.index() / 2;
            check(self.split(pair, 0).allreduce(self.index(), Op.sum()) == 4 * pair + 1);
        }));
    }

    private static double ring(Member self) throws Exception {
        int next = (self.index() + 1) % self.size();
        return Laps.micros(self, laps -> {
            for (int lap = 0; lap < laps; lap++) {
                if (self.index() == 0) {
                    self.send(next, NUMBER, 1);
                    check(self.receive(NUMBER) == self.size());
                } else {
                    self.send(next, NUMBER, self.receive(NUMBER) + 1);
                }
            }
        });
    }

    private static double oneWay(Member self, int messages) throws Exception {
        return Laps.micros(self, repeats -> {
            for (int i = 0; i < messages * repeats; i++) {
                if (self.index() == 0) {
                    self.send(1, NUMBER, i);
                } else {
                    check(self.receive(NUMBER) == i);
                }
            }
            self.barrier();
        });
    }

    /** All members but the first send to it, and together they send {@code messages}. */
    private static double manySenders(Member self, int messages) throws Exception {
        int senders = self.size() - 1;
        int each = Math.ceilDiv(messages, senders);
        return Laps.micros(self, repeats -> {
            if (self.index() == 0) {
                long sum = 0;
                for (long i = 0; i < (long) senders * each * repeats; i++) {
                    sum += self.receive(NUMBER);
                }
                check(sum == (long) senders * repeats * each * (each - 1) / 2);
            } else {
                for (int i = 0; i < each * repeats; i++) {
                    self.send(0, NUMBER, i % each);
                }
            }
            self.barrier();
        });
    }

    private static double orderRoundTrip(Member self) throws Exception {
        Tag<Order> tag = Tag.of("order");
        Order order = Order.example();
        return Laps.micros(self, repeats -> {
            for (int i = 0; i < repeats; i++) {
                if (self.index() == 0) {
                    self.send(1, tag, order);
                    check(self.receive(tag).isWhole());
                } else {
                    self.send(0, tag, self.receive(tag));
                }
            }
        });
    }

    /** Each new chare gets one message, answers it, and ends. */
    private static void spawn(Member self, int chares) {
        ChareProxy parent = self.proxy();
        for (int i = 0; i < chares; i++) {
            self.send(self.spawn(child -> child.send(parent, NUMBER, child.receive(NUMBER))), NUMBER, i);
        }
        for (int i = 0; i < chares; i++) {
            self.receive(NUMBER);
        }
    }

    private static void takeLastFirst(Member self, int messages, int repeats) {
        for (int repeat = 0; repeat < repeats; repeat++) {
            for (int key = 0; key < messages; key++) {
                self.send(0, NUMBER.at(key), key);
            }
            for (int key = messages - 1; key >= 0; key--) {
                check(self.receive(NUMBER.at(key)) == key);
            }
        }
    }

    private static void queueAndTake(Member self, int messages, int repeats) {
        for (int i = 0; i < 2 * messages * repeats; i++) {
            if (i / messages % 2 == 0) {
                self.send(0, NUMBER, i);
            } else {
                check(self.receive(NUMBER) == i - messages);
            }
        }
    }

    private static double largeMessage(Member self, int mebibytes) throws Exception {
        double[] array = new double[mebibytes * ((1 << 20) / Double.BYTES)];
        return Laps.micros(self, repeats -> {
            for (int i = 0; i < repeats; i++) {
                if (self.index() == 0) {
                    self.send(1, REALS, array);
                } else {
                    check(self.receiveInto(REALS, array) == array.length);
                }
                self.barrier();
            }
        });
    }

    private record Nest(@Nullable Nest inner) {}

    private static double nested(Member self, int depth) throws Exception {
        Nest nest = Stream.iterate(new Nest(null), Nest::new)
                .skip(depth - 1)
                .findFirst()
                .orElseThrow();
        Tag<Nest> tag = Tag.of("nest");
        return Laps.micros(repeats -> {
            for (int i = 0; i < repeats; i++) {
                self.send(0, tag, nest);
                check(self.receive(tag).inner() != null);
            }
        });
    }

    /** From a cold start: every member passes a message on, and all take part in an allreduce. */
    private static double crowd(Tempo tempo, int members) {
        long start = System.nanoTime();
        tempo.join(tempo.array(members, self -> {
            self.send((self.index() + 1) % members, NUMBER, self.index());
            check(self.allreduce((long) self.receive(NUMBER), Op.sum()) == (long) members * (members - 1) / 2);
        }));
        return (System.nanoTime() - start) / 1e3;
    }

    private static double tenAllreduces(Tempo tempo, int members) {
        long start = System.nanoTime();
        tempo.join(tempo.array(members, self -> {
            for (int round = 0; round < 10; round++) {
                check(self.allreduce((double) round, Op.sum()) == (double) round * members);
            }
        }));
        return (System.nanoTime() - start) / 1e3;
    }

    private static ArrayProxy idleArray(Tempo tempo, int members) {
        ArrayProxy array = tempo.array(members, self -> self.receive(NUMBER));
        while (!tempo.status().contains(" 1 running")) {
            tempo.sleep(Duration.ofMillis(100));
        }
        return array;
    }

    private static double idleBytes(Tempo tempo, int members) {
        long before = liveBytes();
        ArrayProxy array = idleArray(tempo, members);
        long after = liveBytes();
        tempo.stop(array);
        return (double) (after - before) / members;
    }

    /** Returns the share of one core that all nodes use together, in percent, while the main chare waits for a sleeper. */
    private static double idlePercent(Tempo tempo, int members) {
        ArrayProxy array = idleArray(tempo, members);
        Duration pause = Duration.ofMillis(Laps.scaled(8000));
        tempo.sleep(pause);
        Duration before = cpuTime();
        tempo.join(tempo.spawn(tempo.nodes() - 1, self -> self.sleep(pause)));
        Duration used = cpuTime().minus(before);
        tempo.stop(array);
        return 100.0 * used.toNanos() / pause.toNanos();
    }

    private static Duration cpuTime() {
        return Stream.concat(
                        Stream.of(ProcessHandle.current()),
                        ProcessHandle.current().children())
                .map(process -> process.info().totalCpuDuration().orElseThrow())
                .reduce(Duration.ZERO, Duration::plus);
    }

    /** Returns the bytes by which the live heap of node 0 grows in each round of split and allreduce. */
    private static double splitGrowth(Member self, int rounds) {
        long before = 0;
        for (int round = -rounds / 10; round < rounds; round++) {
            before = round == 0 && self.index() == 0 ? liveBytes() : before;
            Member team = self.split((self.index() + round) & 1, 0);
            check(team.allreduce(1, Op.sum()) == team.size());
        }
        return self.index() == 0 ? (double) (liveBytes() - before) / rounds : 0;
    }

    static long liveBytes() {
        System.gc();
        return Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
    }

    private static CgProblem problem() {
        return Laps.IS_TINY ? CgProblem.S : CgProblem.A;
    }

    private static double cg(CgSolver solver, @Nullable Member self) throws Exception {
        Laps.Batch solves = repeats -> {
            for (int i = 0; i < repeats; i++) {
                check(problem().isSolvedBy(solver.estimate(() -> {}).zeta()));
            }
        };
        return self == null ? Laps.micros(solves) : Laps.micros(self, solves);
    }
}
