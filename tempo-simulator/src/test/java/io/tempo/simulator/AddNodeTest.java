package io.tempo.simulator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tempo.ArrayProxy;
import io.tempo.ArraySpec;
import io.tempo.ChareProxy;
import io.tempo.DeadlockException;
import io.tempo.GroupProxy;
import io.tempo.Keyed;
import io.tempo.LimitExceededException;
import io.tempo.Pending;
import io.tempo.Steps;
import io.tempo.Tempo;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AddNodeTest extends WithChangingNodes {
    private static final String ROOM = "cluster.max-nodes = 3\n";

    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void membersSpreadOntoNewNodes(int nodes) {
        try (Tempo tempo = job(nodes, ROOM + joins(5000) + joins(5000) + joins(9000))) {
            assertThat(nodesAfterRing(tempo, ArraySpec.of(MEMBERS), 30)).containsExactly(0, 0, 1, 1, 2, 2);
        }
    }

    @Test
    void aWorkerThatComesBackIsANewNodeAndCanBeLostInTurn() {
        try (Tempo tempo = job(
                3,
                checkpoints() + fault("dead", 1, 15_000) + joins(25_000) + fault("dead", 3, 50_000) + joins(60_000))) {
            assertThat(nodesAfterRing(tempo, ArraySpec.of(MEMBERS), 80)).containsExactly(0, 0, 2, 2, 4, 4);
            assertThat(tempo.nodes()).isEqualTo(5);
        }
    }

    @Test
    void elementsAndForksSpreadOntoANewNode() {
        try (Tempo tempo = job(1, ROOM)) {
            Keyed<Long, Tally> hashed = tallies(tempo);
            Keyed<Long, Tally> located = Tally.array(tempo, "located");
            LongStream.range(0, KEYS).forEach(key -> located.at(key).work(Duration.ZERO, key + 1));
            List<Pending<Integer>> forks = IntStream.range(0, 200)
                    .mapToObj(number -> tempo.<Integer>forkAnywhere(self -> {
                        self.declareWork(MILLI);
                        return self.node();
                    }))
                    .toList();
            tempo.watchNodes(NODES);

            assertThat(List.of(tempo.addNode(), tempo.addNode())).containsExactly(1, 2);

            assertThat(List.of(tempo.receive(NODES), tempo.receive(NODES)))
                    .containsExactly(List.of(0, 1), List.of(0, 1, 2));
            assertThat(forks.stream().map(Pending::await)).containsOnly(0, 1, 2);
            for (Keyed<Long, Tally> array : List.of(hashed, located)) {
                assertThat(array.gather(Tally::node).values()).containsOnly(0, 1, 2);
                assertThat(array.gather(Tally::value))
                        .hasSize((int) KEYS)
                        .allSatisfy((key, value) -> assertThat(value).isEqualTo(key + 1));
            }
        }
    }

    @Test
    void aGroupKeepsItsMembersAndAnIndexIsNeverUsedAgain() {
        try (Tempo tempo = job(3, "")) {
            assertThatThrownBy(tempo::addNode)
                    .isInstanceOf(LimitExceededException.class)
                    .hasMessageContaining("max-nodes");
            tempo.removeNode(1);
            ChareProxy main = tempo.proxy();
            GroupProxy before = tempo.group(self -> self.receive(NUMBER));

            assertThat(tempo.addNode()).isEqualTo(3);

            GroupProxy after = tempo.group(self -> self.send(
                    main,
                    NODES,
                    List.of(
                            self.index(),
                            self.node(),
                            self.nodes(),
                            self.liveNodes().size())));
            assertThat(List.of(before.size(), after.size())).containsExactly(2, 3);
            assertThat(tempo.receive(NODES.from(after.at(1)))).containsExactly(1, 2, 4, 3);
            assertThat(tempo.receive(NODES.from(after.at(2)))).containsExactly(2, 3, 4, 3);
            tempo.receive(NODES);
            tempo.stop(before);
            tempo.awaitAll();
        }
    }

    @Test
    void aChareOnANewNodeKnowsWhatHappenedBeforeItCame() throws Exception {
        try (Tempo tempo = job(2, ROOM + checkpoints())) {
            ArrayProxy ended = tempo.array(2, Steps.of(1, self -> 0, (self, state, step) -> state));
            ArrayProxy waiting = tempo.array(2, Steps.of(1, self -> 0, (self, state, step) -> self.receive(NUMBER)));
            Keyed<Long, Tally> failed = tallies(tempo);
            failed.at(0L).run(self -> {
                throw new IllegalStateException("broken");
            });
            assertThatThrownBy(() -> tempo.join(failed)).hasRootCauseMessage("broken");
            tempo.join(ended);

            tempo.join(tempo.spawn(tempo.addNode(), self -> {
                self.join(ended);
                assertThatThrownBy(() -> self.join(failed)).hasRootCauseMessage("broken");
                self.sendAll(waiting, NUMBER, 1);
                self.join(waiting);
            }));
        }
    }

    @Test
    void aNodeThatDiesBeforeItHoldsAnythingCostsTheJobNothing() {
        try (Tempo tempo = job(2, ROOM + joins(5000) + fault("dead", 2, 5010) + joins(15_000))) {
            assertThat(nodesAfterRing(tempo, ArraySpec.of(MEMBERS), 30)).containsExactly(0, 0, 1, 1, 3, 3);
        }
    }

    @Test
    void aDeadlockIsStillFoundAfterTheNodesHaveChanged() {
        try (Tempo tempo = job(2, ROOM)) {
            int added = tempo.addNode();
            tempo.removeNode(1);
            assertThatThrownBy(() -> tempo.join(tempo.spawn(added, self -> self.receive(NUMBER))))
                    .isInstanceOf(DeadlockException.class);
        }
    }
}
