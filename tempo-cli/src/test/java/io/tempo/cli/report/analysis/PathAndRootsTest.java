package io.tempo.cli.report.analysis;

import static java.time.Duration.ofMillis;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.summingLong;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.tempo.ArraySpec;
import io.tempo.Op;
import io.tempo.Pending;
import io.tempo.Tag;
import io.tempo.cli.report.trace.Table;
import io.tempo.cli.report.trace.Trace;
import io.tempo.cli.report.trace.TraceFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PathAndRootsTest {
    private static final Tag<Integer> HALO = Tag.of("halo");
    private static final long MILLI = 1_000_000;

    @TempDir
    Path folder;

    /** In each of 10 steps, member 5 of 12 computes for 9 ms and the others for 2. Members 4 and 6 reach the allreduce last. */
    private Trace ring(int cores) {
        return new SimulatedJobs(folder)
                .trace(
                        "nodes = 4, simulation.cores = " + cores,
                        tempo -> tempo.join(tempo.array(ArraySpec.of(12).named("ring"), self -> {
                            for (int step = 0; step < 10; step++) {
                                self.declareWork(ofMillis(self.index() == 5 ? 9 : 2));
                                self.send((self.index() + 1) % 12, HALO, step);
                                self.send((self.index() + 11) % 12, HALO, step);
                                self.receive(HALO);
                                self.receive(HALO);
                                self.allreduce(1, Op.sum());
                            }
                        })));
    }

    /** Returns the whole milliseconds that each chare computes on the path. */
    private static Map<String, Long> computingOn(Table path, Trace trace) {
        assertHasNoGaps(path);
        assertThat(path.get(0, Trace.START)).isZero();
        assertThat(Trace.endOf(path, path.size() - 1)).isEqualTo(trace.endNanos());
        return IntStream.range(0, path.size())
                .filter(row -> CriticalPath.kindOf(path, row) == CriticalPath.Kind.COMPUTING)
                .boxed()
                .collect(groupingBy(
                        row -> trace.chares().get(trace.chareOf(path, row)).name(),
                        TreeMap::new,
                        summingLong(row -> path.get(row, Trace.DURATION) / MILLI)));
    }

    private static void assertHasNoGaps(Table path) {
        for (int row = 1; row < path.size(); row++) {
            assertThat(path.get(row, Trace.START)).isEqualTo(Trace.endOf(path, row - 1));
            assertThat(path.get(row, Trace.DURATION)).isPositive();
        }
    }

    @Test
    void waitingIsChargedToItsRootAndNotToWhoPassedItOn() {
        Trace trace = ring(3);
        Analysis analysis = Analysis.of(trace);
        Analysis.Root first = analysis.roots().getFirst();

        assertThat(first.name()).isEqualTo("ring[5] on node 1");
        // In each step, its two neighbours wait 7 ms for it, and the nine others as long for those.
        assertThat(first.directNanos()).isCloseTo(2 * 70 * MILLI, within(2 * MILLI));
        assertThat(first.indirectNanos()).isCloseTo(9 * 70 * MILLI, within(10 * MILLI));
        assertThat(analysis.roots().get(1).name()).isEqualTo("the network");
        assertThat(computingOn(analysis.criticalPath(), trace)).isEqualTo(Map.of("ring[5]", 90L));
    }

    @Test
    void onOneCoreThePathAndTheChargeGoToWhoHadTheCore() {
        Trace trace = ring(1);
        Analysis analysis = Analysis.of(trace);

        assertThat(analysis.roots().getFirst().name()).isEqualTo("ring[5] on node 1");
        assertThat(computingOn(analysis.criticalPath(), trace))
                .isEqualTo(Map.of("ring[3]", 20L, "ring[4]", 20L, "ring[5]", 90L));
    }

    @Test
    void aMemberThatTheNetworkReleasesLastIsNoRoot() {
        Trace trace = new SimulatedJobs(folder)
                .trace(
                        "nodes = 3, simulation.cores = 2\n" + SimulatedJobs.fault("slow-link", 2, 200),
                        tempo -> tempo.join(tempo.array(6, self -> {
                            for (int step = 0; step < 10; step++) {
                                self.declareWork(ofMillis(1));
                                self.allreduce(1, Op.sum());
                                self.barrier();
                            }
                        })));
        List<Analysis.Root> roots = Analysis.of(trace).roots();

        assertThat(roots.getFirst().name()).isEqualTo("the network");
        assertThat(roots.subList(1, roots.size()))
                .allSatisfy(root -> assertThat(root.directNanos())
                        .isLessThan(roots.getFirst().directNanos() / 20));
    }

    @Test
    void thePathGoesThroughForksAndTheirResults() {
        Trace trace = new SimulatedJobs(folder).trace("nodes = 2, simulation.cores = 4", tempo -> {
            tempo.declareWork(ofMillis(1));
            Pending<Integer> parent = tempo.fork(1, self -> {
                self.declareWork(ofMillis(2));
                Pending<Integer> child = self.forkAnywhere(own -> {
                    own.declareWork(ofMillis(20));
                    return 1;
                });
                self.declareWork(ofMillis(8));
                return child.await();
            });
            tempo.declareWork(ofMillis(5));
            parent.await();
            tempo.declareWork(ofMillis(3));
        });

        assertThat(computingOn(Analysis.of(trace).criticalPath(), trace).values())
                .containsExactlyInAnyOrder(4L, 2L, 20L);
    }

    @Test
    void aNonBlockingCollectiveIsReachedWhenItBegins() {
        Trace trace = new SimulatedJobs(folder)
                .trace(
                        "nodes = 2",
                        tempo -> tempo.join(tempo.array(ArraySpec.of(2).named("pair"), self -> {
                            self.declareWork(ofMillis(self.index() == 0 ? 1 : 10));
                            Pending<Integer> sum = self.allreduceAsync(1, Op.sum());
                            self.declareWork(ofMillis(self.index() == 0 ? 2 : 4));
                            sum.await();
                            self.declareWork(ofMillis(self.index() == 0 ? 7 : 1));
                        })));

        assertThat(computingOn(Analysis.of(trace).criticalPath(), trace))
                .isEqualTo(Map.of("pair[1]", 10L, "pair[0]", 7L));
    }

    /** Clocks that differ, and tools that edit a trace, can give slices that overlap and messages that arrive too early. */
    @Test
    void eventsThatContradictEachOtherStillGiveAPathAndASavingWithinTheRun() throws IOException {
        for (int seed = 0; seed < 300; seed++) {
            Trace trace = TraceFile.read(Files.writeString(folder.resolve("random.json"), randomTrace(seed)));
            Analysis analysis = Analysis.of(trace);

            assertHasNoGaps(analysis.criticalPath());
            assertThat(analysis.verdict().savedNanos()).as("seed " + seed).isBetween(0L, trace.endNanos());
            assertThat(analysis.verdict().text()).as("seed " + seed).doesNotContain("NaN", "Infinity");
        }
    }

    private static String randomTrace(int seed) {
        SplittableRandom random = new SplittableRandom(seed);
        List<String> kinds = List.of("main", "element", "element", "array", "array", "chare", "inbox");
        String names = IntStream.range(0, kinds.size())
                .mapToObj(tid -> """
                        {"ph":"M","name":"thread_name","tid":%d,"args":{"name":"c","kind":"%s","group":%d}}""".formatted(tid, kinds.get(tid), (tid + 1) / 2))
                .collect(joining(","));
        String events = IntStream.range(0, seed % 100)
                .mapToObj(event -> "," + randomEvent(random, event))
                .collect(joining());
        return """
                {"otherData":{"format":"tempo-trace","version":%d,"nodes":3,"cores":[1,2,1],"dropped":%d,"completeUntil":150},
                "traceEvents":[%s%s]}""".formatted(1 + seed % 2, seed % 3, names, events);
    }

    private static String randomEvent(SplittableRandom random, int id) {
        List<String> categories = List.of("run", "wait", "wait", "wait", "send", "sleep", "core");
        List<String> operations = List.of("receive", "start", "spawn", "join", "barrier", "back-pressure", "preempted");
        String category = categories.get(random.nextInt(categories.size()));
        int[] tids = random.ints(2, 0, 7).toArray();
        int start = 10 * random.nextInt(20);
        int duration = category.equals("send") ? 0 : 10 * random.nextInt(category.equals("run") ? 20 : 4);
        String slice = """
                {"ph":"X","cat":"%s","pid":%d,"tid":%d,"ts":%d,"dur":%d,"args":{"op":"%s","peer":%d,"call":%d%s}}""";
        String message = """
                ,{"ph":"%s","cat":"message","id":%d,"pid":%d,"tid":%d,"ts":%d}""";
        int sent = 10 * random.nextInt(20);
        return slice.formatted(
                        category,
                        (tids[0] + random.nextInt(9) / 8) % 3,
                        tids[0],
                        start,
                        duration,
                        operations.get(random.nextInt(operations.size())),
                        random.nextInt(8) == 0 ? -1 : tids[1],
                        random.nextInt(-8, 3),
                        random.nextBoolean() ? ",\"tag\":\"t\"" : "")
                + (random.nextBoolean() && category.equals("wait")
                        ? "," + slice.formatted("send", tids[1] % 3, tids[1], sent, 0, "send", tids[0], -1, "")
                                + message.formatted("s", id, tids[1] % 3, tids[1], sent)
                                + message.formatted("f", id, tids[0] % 3, tids[0], Math.max(sent, start + duration))
                        : "");
    }
}
