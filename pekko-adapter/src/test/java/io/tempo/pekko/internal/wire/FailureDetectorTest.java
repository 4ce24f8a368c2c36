package io.tempo.pekko.internal.wire;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The detector of one of three nodes, ticked by hand. Its timeout is 6 ticks. */
class FailureDetectorTest implements FailureDetector.Heartbeats {
    private final Inbound inbound = new Inbound();
    private final Set<Integer> alive = new HashSet<>(Set.of(0, 1, 2));
    private final List<Integer> lostNodes = new ArrayList<>();
    private final List<Integer> heartbeats = new ArrayList<>();

    @Override
    public void sendHeartbeat(int node) {
        heartbeats.add(node);
    }

    @Override
    public boolean takeSignOfLife(int node) {
        return alive.contains(node);
    }

    private FailureDetector detectorOf(int self) {
        inbound.start(self, 3);
        return new FailureDetector(self, 3, FailureDetector.TICK.multipliedBy(6), this, inbound, node -> {
            lostNodes.add(node);
            inbound.onNodeLost(node, "silent");
        });
    }

    private static void tick(FailureDetector detector, int times) {
        for (int i = 0; i < times; i++) {
            detector.tick();
        }
    }

    @Test
    void onlyUnbrokenSilenceBeyondTheTimeoutLosesANodeAndOnlyOnce() {
        FailureDetector detector = detectorOf(0);
        for (int round = 0; round < 3; round++) {
            alive.add(2);
            tick(detector, 1);
            alive.remove(2);
            tick(detector, 7);
        }
        assertThat(lostNodes).isEmpty();

        tick(detector, 1);
        assertThat(lostNodes).containsExactly(2);

        heartbeats.clear();
        tick(detector, 20);
        assertThat(lostNodes).containsExactly(2);
        assertThat(heartbeats).containsOnly(1);
    }

    @Test
    void aWorkerThatHearsNobodyGivesUpNodeZeroAndBlamesNoOtherWorker() {
        FailureDetector detector = detectorOf(1);
        tick(detector, 1);
        alive.remove(2);
        tick(detector, 1);
        alive.remove(0);
        tick(detector, 30);

        assertThat(lostNodes).containsExactly(0);
        assertThat(inbound.isLeaving()).isTrue();
    }

    @Test
    void aNodeThatStartsLateGetsTwiceTheTimeout() {
        FailureDetector detector = detectorOf(0);
        alive.remove(1);
        tick(detector, 12);
        assertThat(lostNodes).isEmpty();

        tick(detector, 2);
        assertThat(lostNodes).containsExactly(1);
    }

    @Test
    void aNodeThatCannotListenGivesUpOnlyIfThatLastsForTheTimeout() {
        FailureDetector detector = detectorOf(0);
        for (int round = 0; round < 2; round++) {
            detector.tick();
            assertThat(Stream.generate(detector::skipTick).limit(6)).containsOnly(false);
        }
        assertThat(detector.skipTick()).isTrue();
        assertThat(lostNodes).isEmpty();
    }
}
