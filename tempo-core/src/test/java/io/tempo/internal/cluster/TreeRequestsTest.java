package io.tempo.internal.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.tempo.internal.sync.Signal;
import io.tempo.internal.testing.ManualCluster;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Node 0 has the children 1 and 4. Below 1 are 2 and 3, and below 4 are 5 and 6. */
class TreeRequestsTest {
    @AutoClose
    private final ManualCluster cluster = new ManualCluster(7, "tempo.tree-fan-out = 2");

    private final Rpc rpc = cluster.node(0).rpc;
    private final List<Integer> asked = new ArrayList<>();
    private final List<Signal<String>> answers = cluster.onEach(node -> {
        Signal<String> answer = new Signal<>();
        node.rpc.onRequest(Question.class, question -> {
            asked.add(node.context.index());
            return answer;
        });
        return answer;
    });

    private record Note() implements ControlMessage {}

    private record Question() implements CombinedRequest<String> {
        @Override
        public String answerOfLostNode() {
            return "?";
        }

        @Override
        public String combine(String first, String second) {
            return first + second;
        }
    }

    private void answer(int... nodes) {
        for (int node : nodes) {
            answers.get(node).fire(Integer.toString(node));
        }
        cluster.settle();
    }

    @Test
    void theAnswersAreCombinedInTheOrderOfTheNodes() {
        Signal<String> all = rpc.askAll(new Question());
        answer(6, 1, 0, 3, 5, 4);
        assertThat(all.hasFired()).isFalse();
        answer(2);
        assertThat(all.value()).isEqualTo("0123456");
    }

    @Test
    void aLostNodeTakesNoOtherAnswerWithItAndNobodyIsAskedTwice() {
        Signal<String> all = rpc.askAll(new Question());
        answer(0, 2, 4, 5, 6);
        cluster.lose(1);
        assertThat(all.hasFired()).isFalse();
        cluster.lose(5);
        answer(3);
        assertThat(all.value()).isEqualTo("0?23456");
        assertThat(asked).containsExactlyInAnyOrder(0, 1, 2, 3, 4, 5, 6);
    }

    @Test
    void theNodesBelowOneThatIsLostBeforeTheRequestArrivesAreAskedAllTheSame() {
        cluster.hold(0, 4);
        Signal<String> all = rpc.askAll(new Question());
        answer(0, 1, 2, 3, 5, 6);
        cluster.lose(4);
        assertThat(all.value()).isEqualTo("0123?56");
    }

    @Test
    void anAnswerWaitsForWhatItsNodeHasSentTheAskerAndCountsAsInFlightMeanwhile() {
        List<String> heard = new ArrayList<>();
        rpc.on(Note.class, note -> heard.add("note"));
        rpc.askAll(new Question()).subscribe(heard::add);
        cluster.hold(0, 3);
        cluster.hold(3, 0);
        cluster.node(3).rpc.tell(0, new Note());
        answer(0, 1, 2, 3, 4, 5, 6);
        assertThat(heard).isEmpty();

        cluster.release(3, 0);
        assertThat(packetsInFlight()).isPositive();
        cluster.release(0, 3);
        assertThat(heard).containsExactly("note", "0123456");
        assertThat(packetsInFlight()).isZero();
    }

    private long packetsInFlight() {
        return cluster.nodes().stream()
                .mapToLong(node -> node.network.packetsSent() - node.network.packetsReceived())
                .sum();
    }
}
