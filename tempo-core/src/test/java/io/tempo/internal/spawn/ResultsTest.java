package io.tempo.internal.spawn;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tempo.PeerFailedException;
import io.tempo.internal.address.CollectionRef;
import io.tempo.internal.sync.Signal;
import io.tempo.internal.testing.ManualCluster;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ResultsTest {
    @AutoClose
    private final ManualCluster cluster = new ManualCluster(2);

    private final List<Results> results = cluster.onEach(node -> new Results(node.context, node.rpc, node.deathWatch));
    private final CollectionRef array = cluster.newArray(1);
    private Results.ResultTable table;

    @BeforeEach
    void expectResults() {
        results.getFirst().expect(array);
        table = results.getFirst().tableOf(array);
    }

    private void finishWith(int index, @Nullable Object result) {
        results.get(index).report(cluster.member(array, index).set, array.at(index), result);
        cluster.finish(cluster.member(array, index));
    }

    @Test
    void allResultsAreThereByIndexAtTheMomentOfTheEnd() {
        Signal<List<Object>> atTheEnd = table.ending().map(outcome -> Arrays.asList(table.take(0), table.take(1)));
        finishWith(0, null);
        finishWith(1, "remote");
        assertThat(atTheEnd.value()).containsExactly(null, "remote");
    }

    @Test
    void aResultIsACopyEvenOnTheAskersNode() {
        int[] numbers = {1, 2};
        finishWith(0, numbers);
        numbers[0] = 9;
        assertThat((int[]) table.take(0)).containsExactly(1, 2);
    }

    @Test
    void aMemberThatEndedWithNoResultIsNotTakenForOneThatReturnedNull() {
        finishWith(0, "here");
        cluster.finish(cluster.member(array, 1));
        assertThatThrownBy(() -> table.take(1))
                .isInstanceOf(PeerFailedException.class)
                .hasMessage("member 1 of " + array + " was stopped before it had a result.");
    }
}
