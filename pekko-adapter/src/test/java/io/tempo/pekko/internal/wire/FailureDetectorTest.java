package io.tempo.pekko.internal.wire;

import static org.assertj.core.api.Assertions.assertThat;

import io.tempo.pekko.internal.wire.FailureDetector.Evidence;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The detectors of a whole job, ticked by hand. With 100 nodes, the path from the root to node 99 is 0, 1, 12, 99. */
class FailureDetectorTest {
    private static final int TIMEOUT_TICKS = 12;

    /** The manual promises that a loss is noticed within 2 s after the timeout. */
    private static final int PROMISED_TICKS = TIMEOUT_TICKS + 4;

    private static final int LONG_TICKS = 5 * TIMEOUT_TICKS;

    private final List<TestNode> nodes = new ArrayList<>();
    private final Set<Integer> frozen = new HashSet<>();
    private final Set<Integer> fullHeaps = new HashSet<>();
    private BiPredicate<Integer, Integer> isCut = (from, to) -> false;

    private final class TestNode implements FailureDetector.Heartbeats {
        final int index = nodes.size();
        final Inbound inbound = new Inbound();
        final Set<Integer> heard = new HashSet<>();
        final Set<Integer> contacts = new HashSet<>();
        final Map<Integer, Evidence> lost = new HashMap<>();
        final FailureDetector detector;

        TestNode(int count) {
            inbound.start(index, count);
            detector = new FailureDetector(
                    index, count, FailureDetector.TICK.multipliedBy(TIMEOUT_TICKS), this, inbound, (node, evidence) -> {
                        assertThat(lost.put(node, evidence))
                                .as("an earlier report")
                                .isNull();
                        inbound.onNodeLost(node, "silent");
                    });
        }

        @Override
        public void sendHeartbeat(int node, int heartbeat) {
            contacts.add(node);
            if (!isCut.test(index, node) && !isCut.test(node, index)) {
                nodes.get(node).heard.add(index);
                nodes.get(node).detector.onHeartbeat(index, heartbeat);
            }
        }

        @Override
        public boolean takeSignOfLife(int node) {
            return heard.remove(node);
        }

        @Override
        public boolean hasReportedFullHeap(int node) {
            return index != 0 && fullHeaps.contains(node);
        }
    }

    private void create(int count) {
        while (nodes.size() < count) {
            nodes.add(new TestNode(count));
        }
    }

    private void start(int count) {
        create(count);
        tick(3);
    }

    /** Node 0 goes first, which is the slowest order for a report to it. */
    private void tick(int times) {
        for (int i = 0; i < times; i++) {
            nodes.stream().filter(node -> !frozen.contains(node.index)).forEach(node -> node.detector.tick());
        }
    }

    private Set<Integer> lostByAny() {
        Set<Integer> all = new HashSet<>();
        nodes.forEach(node -> all.addAll(node.lost.keySet()));
        return all;
    }

    private List<Integer> leavers() {
        return nodes.stream()
                .filter(node -> node.inbound.isLeaving())
                .map(node -> node.index)
                .toList();
    }

    private Set<Integer> contactsInNextTicks(int node) {
        nodes.get(node).contacts.clear();
        tick(3);
        return nodes.get(node).contacts;
    }

    @Test
    void aNodeOfAnIdleJobSendsHeartbeatsOnlyToItsParentAndChildren() {
        start(1024);
        tick(TIMEOUT_TICKS);

        assertThat(nodes).allSatisfy(node -> assertThat(node.contacts).hasSizeBetween(1, FailureDetector.FAN_OUT + 1));
        assertThat(lostByAny()).isEmpty();
    }

    @Test
    void heartbeatsBetweenOtherNodesEndWithTheirFrames() {
        start(100);
        nodes.get(50).detector.onSent(99);
        assertThat(contactsInNextTicks(50)).contains(99);
        tick(1);

        assertThat(contactsInNextTicks(50)).doesNotContain(99);
        assertThat(contactsInNextTicks(99)).containsExactly(12);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 8, 12, 99})
    void nodeZeroFindsAFrozenWorkerInThePromisedTime(int victim) {
        start(100);
        frozen.add(victim);
        tick(PROMISED_TICKS);
        assertThat(nodes.getFirst().lost).containsExactly(Map.entry(victim, Evidence.SILENCE));

        tick(LONG_TICKS);
        assertThat(lostByAny()).containsExactly(victim);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 12, 99})
    void pausesAsLongAsTheTimeoutLoseNoNodeAndLeaveNoHeartbeatsBehind(int victim) {
        start(100);
        for (int round = 0; round < 3; round++) {
            frozen.add(victim);
            tick(TIMEOUT_TICKS);
            frozen.clear();
            tick(3);
        }
        tick(TIMEOUT_TICKS);

        assertThat(lostByAny()).isEmpty();
        assertThat(contactsInNextTicks(0)).hasSize(FailureDetector.FAN_OUT);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 12, 50})
    void aWorkerDoesNotWaitForANodeThatNodeZeroHasLost(int victim) {
        start(100);
        frozen.add(victim);
        nodes.getFirst().inbound.onNodeLost(victim, "its JVM has ended");
        tick(3);

        nodes.get(99).detector.onSent(victim);
        tick(1);

        assertThat(nodes.get(99).lost).containsExactly(Map.entry(victim, Evidence.LOST_BY_ROOT));
    }

    @Test
    void theChildrenOfALostWorkerAreStillWatched() {
        start(100);
        frozen.add(12);
        tick(LONG_TICKS);
        frozen.add(99);
        tick(PROMISED_TICKS);

        assertThat(nodes.getFirst().lost).containsOnlyKeys(12, 99);
    }

    @Test
    void aWorkerThatFreezesWithAllWhoWatchItIsFoundToo() {
        start(100);
        tick(TIMEOUT_TICKS);
        frozen.addAll(List.of(12, 97, 98, 99));
        tick(PROMISED_TICKS + 4);

        assertThat(nodes.getFirst().lost).containsOnlyKeys(frozen);
    }

    @Test
    void nodeZeroLearnsOfAFullHeapFromTheWorkersThatSeeIt() {
        start(100);
        frozen.add(99);
        fullHeaps.add(99);
        tick(PROMISED_TICKS);

        assertThat(nodes.getFirst().lost).containsExactly(Map.entry(99, Evidence.FULL_HEAP));
    }

    @Test
    void allWorkersLeaveAFrozenNodeZeroAndBlameNoOther() {
        start(100);
        frozen.add(0);
        tick(PROMISED_TICKS + 2 * 3);

        assertThat(leavers()).hasSize(99);
        assertThat(lostByAny()).containsExactly(0);
    }

    @Test
    void allWorkersLeaveSoonWhenNodeZeroHasEnded() {
        start(100);
        frozen.add(0);
        IntStream.rangeClosed(1, FailureDetector.FAN_OUT)
                .forEach(child -> nodes.get(child).detector.onPortClosed(0));
        tick(2 * 4);

        assertThat(leavers()).hasSize(99);
        assertThat(lostByAny()).containsExactly(0);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 12, 99})
    void aWorkerThatIsCutOffGivesUpNodeZeroAndBlamesNoOtherWorker(int victim) {
        start(100);
        isCut = (from, to) -> from == victim;
        tick(LONG_TICKS);

        assertThat(leavers()).containsExactly(victim);
        assertThat(lostByAny()).containsExactlyInAnyOrder(0, victim);
    }

    @Test
    void aWorkerThatAloneLosesNodeZeroDoesNotTakeItsChildrenAlong() {
        start(100);
        isCut = (from, to) -> from == 1 && to == 0;
        tick(LONG_TICKS);

        assertThat(leavers()).containsExactly(1);
        assertThat(lostByAny()).containsExactlyInAnyOrder(0, 1);
    }

    @Test
    void inAPartitionNodeZeroLosesTheOtherSideWhichLeaves() {
        start(100);
        isCut = (from, to) -> from % 3 == 0 && to % 3 != 0;
        tick(LONG_TICKS);

        List<Integer> others =
                IntStream.range(0, 100).filter(node -> node % 3 != 0).boxed().toList();
        assertThat(leavers()).isEqualTo(others);
        assertThat(nodes.getFirst().lost).containsOnlyKeys(others);
    }

    @Test
    void oneFrameToAPeerThatCannotBeReachedEndsInItsLoss() {
        start(100);
        isCut = (from, to) -> from == 50 && to == 99;
        tick(LONG_TICKS);
        assertThat(lostByAny()).isEmpty();

        nodes.get(50).detector.onSent(99);
        tick(TIMEOUT_TICKS + 6);
        assertThat(nodes.get(50).lost).containsOnlyKeys(99);
        assertThat(nodes.getFirst().lost).isEmpty();
    }

    @Test
    void aNodeThatStartsLateGetsTwiceTheTimeout() {
        create(2);
        frozen.add(1);
        tick(2 * TIMEOUT_TICKS);
        assertThat(lostByAny()).isEmpty();

        tick(2);
        assertThat(lostByAny()).containsExactly(1);
    }

    @Test
    void aNodeThatCannotListenGivesUpOnlyIfThatLastsForTheTimeout() {
        start(2);
        FailureDetector detector = nodes.getFirst().detector;
        for (int round = 0; round < 2; round++) {
            tick(1);
            assertThat(Stream.generate(detector::skipTick).limit(TIMEOUT_TICKS)).containsOnly(false);
        }
        assertThat(detector.skipTick()).isTrue();
        assertThat(lostByAny()).isEmpty();
    }
}
