package io.tempo.cli.released;

import static io.tempo.cli.released.Stored.KEPT;
import static io.tempo.cli.released.Stored.MEMBERS;
import static io.tempo.cli.released.Stored.RING_MEMBERS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tempo.Actors;
import io.tempo.ArrayProxy;
import io.tempo.ArraySpec;
import io.tempo.Body;
import io.tempo.Chare;
import io.tempo.ChareFailedException;
import io.tempo.ChareProxy;
import io.tempo.ChareStoppedError;
import io.tempo.CheckpointException;
import io.tempo.CollectionProxy;
import io.tempo.CollectiveMismatchException;
import io.tempo.Counters;
import io.tempo.DeadlockException;
import io.tempo.ExactSum;
import io.tempo.GroupProxy;
import io.tempo.Layout;
import io.tempo.LimitExceededException;
import io.tempo.Located;
import io.tempo.Match;
import io.tempo.Member;
import io.tempo.Op;
import io.tempo.PeerFailedException;
import io.tempo.Pending;
import io.tempo.Redistribution;
import io.tempo.Steps;
import io.tempo.Tempo;
import io.tempo.TempoException;
import io.tempo.pekko.PekkoActor;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Resumes from the checkpoints that Tempo 0.1.0 wrote with {@link FixtureWriter}, and uses each value in them. A change
 * that fails here breaks users' files: keep the old name or form readable, and leave the fixtures as they are.
 */
class ReleasedCheckpointsTest {
    @TempDir
    Path folder;

    /** The named values of one member. */
    private record Values(Map<String, Object> byName) {
        @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"})
        <T> T get(String name) {
            assertThat(byName).containsKey(name);
            return (T) byName.get(name);
        }
    }

    private Tempo resume(String fixture, int nodes) throws Exception {
        FileUtils.copyDirectory(
                new File(getClass().getResource("/released-0.1.0/" + fixture).toURI()), folder.toFile());
        return FixtureWriter.simulate(nodes, FixtureWriter.savingTo(folder, 0));
    }

    private static Steps<Map<String, Object>, Map<String, Object>> keeper() {
        return Stored.values(self -> {
            throw new AssertionError("The array began again, and did not resume.");
        });
    }

    private static <R> List<R> runKeeper(Tempo tempo, Steps<?, R> steps) {
        return tempo.compute(ArraySpec.of(MEMBERS).named("keeper"), steps);
    }

    /** The last member is on node 1, so its values have also been sent on their way to the main chare. */
    private void withValues(BiConsumer<Tempo, Values> use) throws Exception {
        try (Tempo tempo = resume("values", 2)) {
            use.accept(tempo, new Values(runKeeper(tempo, keeper()).getLast()));
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 3, 4})
    void twoArraysResumeEachFromItsOwnStep(int nodes) throws Exception {
        try (Tempo tempo = resume("two-arrays", nodes)) {
            ChareProxy main = tempo.proxy();
            ArrayProxy first = tempo.array(ArraySpec.of(RING_MEMBERS).named("first"), reporting(main, 30, 31));
            ArrayProxy second =
                    tempo.array(ArraySpec.of(RING_MEMBERS).named("second").roundRobin(), reporting(main, 40, 17));

            assertThat(List.of(tempo.firstStep(first), tempo.firstStep(second))).containsExactly(10L, 20L);
            assertThat(first)
                    .map(member -> tempo.receive(Stored.PASSED.from(member)))
                    .isEqualTo(serialRing(30, 31));
            assertThat(second)
                    .map(member -> tempo.receive(Stored.PASSED.from(member)))
                    .isEqualTo(serialRing(40, 17));
            tempo.awaitAll();
        }
    }

    private static Steps<Long, Long> reporting(ChareProxy main, int steps, long factor) {
        return Stored.ring(steps, factor).finish((self, value) -> {
            self.send(main, Stored.PASSED, value);
            return self.receive(Stored.PASSED);
        });
    }

    private static List<Long> serialRing(int steps, long factor) {
        long[] values = LongStream.range(0, RING_MEMBERS).toArray();
        for (int step = 0; step < steps; step++) {
            long[] before = values.clone();
            for (int index = 0; index < RING_MEMBERS; index++) {
                values[index] = factor * before[index] + before[(index + RING_MEMBERS - 1) % RING_MEMBERS] + step;
            }
        }
        return Arrays.stream(values).boxed().toList();
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3})
    void membersUseTheirProxiesAndUnreadMail(int nodes) throws Exception {
        try (Tempo tempo = resume("values", nodes)) {
            List<Integer> reached = runKeeper(tempo, keeper().finish((self, state) -> {
                Values values = new Values(state);
                useSplits(self, values);
                readMail(self);
                serveCalls(self, values);
                self.send(values.<ChareProxy>get("main"), KEPT.at(self.index()), "to main");
                return self.index();
            }));

            assertThat(reached)
                    .map(index -> tempo.receive(KEPT.at(index)))
                    .containsExactly("to main", "to main", "to main");
        }
    }

    private static void useSplits(Member self, Values values) {
        CollectionProxy split = values.get("split");
        assertThat(values.<ChareProxy>get("self")).isEqualTo(self.proxy());
        assertThat(split.indexOf(values.get("split self"))).isEqualTo(MEMBERS - 1 - self.index());

        // The count of splits was saved, so a new split does not get the old one's address or its unread message.
        Member again = self.split(0, -self.index());
        assertThat(again.proxy()).isNotEqualTo(values.get("split self"));
        assertThat(again.probe(Match.any())).isFalse();
    }

    private static void readMail(Member self) {
        int before = (self.index() + MEMBERS - 1) % MEMBERS;
        assertThat(((Layout) self.receive(before, KEPT.at(7))).ownerOf(3)).isEqualTo(1);
        assertThat(self.receive(FixtureWriter.ENDED).cause()).hasMessageContaining("holds a thread");

        int[] dealt = new int[3];
        Stored.PLAN.receive(self, self.collection(), dealt);
        assertThat(dealt).containsExactly(self.index(), self.index() + 3, self.index() + 6);
    }

    private static void serveCalls(Member self, Values values) {
        int before = (self.index() + MEMBERS - 1) % MEMBERS;
        if (self.index() == 0) {
            values.<Stored.Journal>get("typed all").add("all", new int[] {7});
        }
        self.barrier();
        self.sleep(Duration.ofSeconds(1));
        values.<Stored.Journal>get("typed self").add("own", new int[] {8});
        values.<Actors<Stored.Journal>>get("actors").at(self.index()).close();

        assertThatThrownBy(() -> values.<Body<Chare>>get("serving").run(self))
                .hasMessage("closed with [unread" + before + ", all7, own8]");
    }

    @Test
    void layoutsAndPlansStillDivideAnArray() throws Exception {
        withValues((tempo, values) -> {
            assertThat(ownersOf(values.get("block"))).containsExactly(0, 0, 0, 0, 1, 1, 1, 2, 2, 2);
            assertThat(ownersOf(values.get("counts"))).containsExactly(0, 2, 2, 2, 2);
            assertThat(ownersOf(values.get("cyclic"))).containsExactly(0, 0, 1, 1, 2, 2, 0, 0, 1, 1);
            assertThat(values.<Object>get("piece")).isEqualTo(new Redistribution.Piece(0, 1, 0, 0, 0, 0));
            Redistribution plan = values.get("plan");
            List<int[]> dealt = tempo.compute(MEMBERS, self -> {
                int[] target = new int[3];
                plan.run(
                        self,
                        IntStream.range(3 * self.index(), 3 * self.index() + 3).toArray(),
                        target);
                return target;
            });
            assertThat(dealt).containsExactly(new int[] {0, 3, 6}, new int[] {1, 4, 7}, new int[] {2, 5, 8});
        });
    }

    private static int[] ownersOf(Layout layout) {
        return LongStream.range(0, layout.length()).mapToInt(layout::ownerOf).toArray();
    }

    @Test
    void operatorsStillReduce() throws Exception {
        withValues((tempo, values) -> {
            Located low = new Located(1, 5);
            Located high = new Located(2, 6);
            assertThat(values.<List<Op<Integer>>>get("operators"))
                    .map(op -> reduce(tempo, op, 6, 3))
                    .containsExactly(6 + 3, 6 * 3, 3, 6, 6 & 3, 6 | 3, 6 ^ 3);
            assertThat(reduce(tempo, values.<Op<Located>>get("min location"), high, low))
                    .isEqualTo(low);
            assertThat(reduce(tempo, values.<Op<Located>>get("max location"), low, high))
                    .isEqualTo(high);
            ExactSum sum = reduce(tempo, values.get("exact sum"), values.<ExactSum>get("sum"), ExactSum.of(-1e100));
            assertThat(sum.doubleValue()).isEqualTo(1);
            assertThat(reduce(tempo, values.<Op<Integer>>get("lambda"), 6, 3)).isEqualTo(109);
        });
    }

    private static <T> T reduce(Tempo tempo, Op<T> op, T first, T second) {
        return tempo.<T>compute(2, self -> self.allreduce(self.index() == 0 ? first : second, op))
                .getFirst();
    }

    @Test
    void matchesStillPickTheirMessages() throws Exception {
        withValues((tempo, values) -> {
            tempo.send(tempo.proxy(), Stored.PASSED, 0L);
            tempo.join(tempo.spawn(self -> self.send(values.get("main"), KEPT.at(3), "from another")));
            for (int key = 4; key > 0; key--) {
                tempo.send(tempo.proxy(), KEPT.at(key), "key " + key);
            }

            assertThat(Stream.of("any of", "from main", "any key", "any"))
                    .map(name -> tempo.receive(values.<Match<Object>>get(name)))
                    .containsExactly("key 2", "key 3", "from another", 0L);
        });
    }

    @Test
    void specsAndPlacementsStillPlaceMembers() throws Exception {
        withValues((tempo, values) -> {
            assertThat(values.<ArraySpec>get("blocks spec").name()).isEqualTo("blocks");
            assertPlaces(tempo, values.get("blocks spec"), values.get("blocks"), List.of(0, 0, 1, 1));
            assertPlaces(tempo, values.get("round-robin spec"), values.get("round-robin"), List.of(0, 1, 0, 1));
            assertPlaces(tempo, values.get("placed spec"), values.get("runs"), List.of(0, 1, 1, 1));
        });
    }

    private static void assertPlaces(Tempo tempo, ArraySpec spec, IntUnaryOperator placement, List<Integer> nodes) {
        assertThat(tempo.<Integer>compute(spec, Chare::node)).isEqualTo(nodes);
        assertThat(IntStream.range(0, 4).map(placement)).isEqualTo(nodes);
    }

    @Test
    void stepsAndBodiesStillRun() throws Exception {
        withValues((tempo, values) -> {
            assertThat(tempo.compute(2, values.<Steps<Long, Long>>get("steps"))).containsExactly(30L, 31L);

            for (String name : List.of("supervised", "forgiving")) {
                ChareProxy picky = tempo.spawn(1, values.get(name));
                tempo.send(picky, KEPT, false);
                tempo.send(picky, KEPT, true);
                assertThat(tempo.receive(KEPT.from(picky))).isEqualTo("content");
                tempo.join(picky);
            }

            Stored.Journal journal = Actors.proxy(Stored.Journal.class, tempo.spawn(1, values.get("serving")));
            journal.add("new", new int[] {1});
            assertThat(journal.entries()).containsExactly("new1");
            tempo.stop(Actors.addressOf(journal));
        });
    }

    @Test
    void resultsKeepTheirContents() throws Exception {
        withValues((tempo, values) -> {
            List<Integer> gathered = values.get("gathered");
            gathered.add(30);
            assertThat(gathered).containsExactly(0, 10, 20, 30);
            assertThat(values.<Pending<String>>get("ready").await()).isEqualTo("ready");
            assertThat(values.<Counters>get("counters").messagesSent()).isEqualTo(1);
            assertThat(values.<Counters>get("counters").unreadMessages()).isEqualTo(1);
        });
    }

    @Test
    void classesInSerialFormAreRebuilt() throws Exception {
        withValues((tempo, values) -> {
            Stored.WithHooks withHooks = values.get("with hooks");
            assertThat(withHooks.written).isEqualTo(7);
            assertThat(withHooks.layout.count(1)).isEqualTo(4);
            assertThat(values.<Stored.External>get("external").content).isEqualTo(Op.max());
            assertThat(values.<Stored.Replaced>get("replaced").number).isEqualTo(42);
            assertThat(values.<Object>get("jdk")).isEqualTo(FixtureWriter.jdkSerialForms());
        });
    }

    @Test
    void exceptionsKeepTheirClassesAndCauses() throws Exception {
        withValues((tempo, values) -> {
            assertThat(values.<Throwable>get("refused"))
                    .isInstanceOf(TempoException.class)
                    .hasMessageContaining("Thread");
            assertThat(values.<Throwable>get("limit")).isInstanceOf(LimitExceededException.class);
            assertThat(values.<Throwable>get("mismatch")).hasCauseInstanceOf(CollectiveMismatchException.class);
            assertThat(values.<Throwable>get("deadlock")).isInstanceOf(DeadlockException.class);
            assertThat(values.<Throwable>get("stopped")).isInstanceOf(ChareStoppedError.class);
            assertThat(values.<Throwable>get("checkpoint"))
                    .isInstanceOf(CheckpointException.class)
                    .hasMessage("damaged");
            assertThat(values.<PeerFailedException>get("lost node").proxy()).hasToString("node 1 of an earlier job");
            assertThat(values.<Stored.OwnException>get("own exception").blamed).isEqualTo(tempo.proxy());
            assertThat(values.<Throwable>get("own exception")).hasCauseInstanceOf(IOException.class);

            Throwable standIn = values.<ChareFailedException>get("stand-in").getCause();
            assertThat(standIn).hasMessageEndingWith("Uncopyable: holds a thread");
            assertThat(standIn.getCause()).hasMessage("java.lang.ArithmeticException: beneath");
            assertThat(standIn.getStackTrace()[0].getMethodName()).isEqualTo("throwUncopyable");
        });
    }

    @Test
    void proxiesOfCharesThatWereNotSavedDescribeThemselvesAndHaveEnded() throws Exception {
        withValues((tempo, values) -> {
            assertThat(values.<Object>get("array"))
                    .isInstanceOf(ArrayProxy.class)
                    .hasToString("keeper");
            assertThat(values.<GroupProxy>get("group")).hasSize(3);
            assertThat(values.<Object>get("inbox").toString()).startsWith("inbox#");
            assertThat(Stream.of("blocks array", "round-robin array", "placed array"))
                    .map(name -> values.<ArrayProxy>get(name).at(4).toString())
                    .containsExactly(
                            "in-blocks of an earlier job[4]",
                            "dealt of an earlier job[4]",
                            "placed of an earlier job[4]");
            assertThat(Actors.addressOf(values.get("typed chare"))).isEqualTo(values.get("chare"));
            for (String name :
                    List.of("chare", "inbox", "group", "blocks array", "round-robin array", "placed array")) {
                assertThat(tempo.join(values.get(name), Duration.ofSeconds(30)))
                        .as(name)
                        .isTrue();
            }

            PekkoActor<String> actor = values.get("pekko actor");
            assertThat(actor).hasToString("pekko://stored/deadLetters");
            long droppedBefore = tempo.counters(0).dropped();
            actor.tell("late");
            assertThat(tempo.counters(0).dropped()).isEqualTo(droppedBefore + 1);
        });
    }
}
