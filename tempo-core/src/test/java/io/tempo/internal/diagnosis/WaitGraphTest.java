package io.tempo.internal.diagnosis;

import static org.assertj.core.api.Assertions.assertThat;

import io.tempo.internal.address.Id;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class WaitGraphTest {
    private static final Id ARRAY = new Id(1, 0, 0, Id.Kind.ARRAY, "grid");

    private static Subject.OneChare member(int index) {
        return new Subject.OneChare(ARRAY, index);
    }

    private static Need need(boolean isMessage, int... awaited) {
        return new Need(
                Arrays.stream(awaited).<Subject>mapToObj(WaitGraphTest::member).toList(),
                isMessage,
                isMessage ? "halo" : null);
    }

    private static Stall receives(int waiter, int... fromAnyOf) {
        return new Stall(member(waiter), need(true, fromAnyOf), 0);
    }

    private static Stall joins(int waiter, int... allOf) {
        return new Stall(member(waiter), need(false, allOf), 0);
    }

    private static WaitReport report(int node, Stall... stalls) {
        return new WaitReport(node, List.of(stalls), Set.of());
    }

    /** Returns the members in each deadlock. */
    private static List<Set<Integer>> deadlocks(WaitReport... reports) {
        return WaitGraph.deadlocksIn(List.of(reports)).stream()
                .map(deadlock -> deadlock.charesByNode().values().stream()
                        .flatMap(List::stream)
                        .flatMap(members -> Arrays.stream(members.indices()).boxed())
                        .collect(Collectors.toSet()))
                .toList();
    }

    @Test
    void separateCyclesAreSeparateDeadlocksAndIncludeThoseWhoWaitForThem() {
        assertThat(deadlocks(
                        report(0, receives(0, 1), receives(2, 0), receives(5, 6)),
                        report(1, receives(1, 0), joins(3, 4), joins(4, 3))))
                .containsExactlyInAnyOrder(Set.of(0, 1, 2), Set.of(3, 4));
    }

    @Test
    void aRunningChareCanEndAReceiveButNotAWaitForSeveral() {
        assertThat(deadlocks(report(0, receives(0, 1, 9), receives(1, 0)))).isEmpty();
        assertThat(deadlocks(report(0, joins(0, 1, 9), receives(1, 0)))).containsExactly(Set.of(0, 1));
    }

    @Test
    void aTimerBreaksACycleOnlyIfItsMessageMatches() {
        Function<String, WaitReport> withTimer = tag -> new WaitReport(
                0,
                List.of(receives(0, 1), receives(1, 0)),
                Set.of(new WaitReport.ScheduledSend(member(1), member(0), tag)));

        assertThat(deadlocks(withTimer.apply("halo"))).isEmpty();
        assertThat(deadlocks(withTimer.apply("other"))).containsExactly(Set.of(0, 1));
    }

    @Test
    void oneStallStandsForMostOfALongRing() {
        int size = 10_000;
        Stall ring = receives(0, 1);
        for (int index = 1; index < size - 1; index++) {
            ring = ring.plus(member(index), need(true, index + 1), 0);
        }

        assertThat(deadlocks(report(0, ring))).isEmpty();
        assertThat(deadlocks(report(0, ring, receives(size - 1, 0))).stream().map(Set::size))
                .containsExactly(size);
    }

    @Test
    void theStuckCharesOfRandomGraphsAreThoseThatANaiveSearchCannotRelease() {
        SplittableRandom random = new SplittableRandom(1);
        for (int trial = 0; trial < 300; trial++) {
            int waiters = 1 + random.nextInt(8);
            Stall[] stalls = new Stall[waiters];
            Arrays.setAll(
                    stalls,
                    index -> new Stall(
                            member(index),
                            need(
                                    random.nextBoolean(),
                                    random.ints(1 + random.nextInt(3), 0, waiters + 2)
                                            .toArray()),
                            0));

            Set<Subject> stuck = Arrays.stream(stalls).map(Stall::first).collect(Collectors.toCollection(HashSet::new));
            for (int round = 0; round < waiters; round++) {
                for (Stall stall : stalls) {
                    List<Subject> awaited = stall.need().subjects();
                    if (stall.need().isMessage() ? !stuck.containsAll(awaited) : Collections.disjoint(stuck, awaited)) {
                        stuck.remove(stall.first());
                    }
                }
            }

            assertThat(deadlocks(report(0, stalls)).stream()
                            .flatMap(Set::stream)
                            .<Subject>map(WaitGraphTest::member))
                    .as("%s", List.of(stalls))
                    .containsExactlyInAnyOrderElementsOf(stuck);
        }
    }
}
