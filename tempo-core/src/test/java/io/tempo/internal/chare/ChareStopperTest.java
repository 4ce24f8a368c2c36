package io.tempo.internal.chare;

import static org.assertj.core.api.Assertions.assertThat;

import io.tempo.internal.address.CollectionRef;
import io.tempo.internal.job.Outcome;
import io.tempo.internal.testing.ManualCluster;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class ChareStopperTest {
    @AutoClose
    private final ManualCluster cluster = new ManualCluster(3);

    private final ChareStopper stopper = cluster.onEach(node -> new ChareStopper(node.rpc, node.directory, node.arrays))
            .getFirst();
    private final LocalChare main = cluster.newMain();
    private final CollectionRef array = cluster.newArray(2);
    private final List<LocalChare> members = IntStream.range(0, array.size())
            .mapToObj(index -> cluster.member(array, index))
            .toList();

    @Test
    void noMemberIsStoppedBeforeEveryNodeKnowsOfTheStop() {
        cluster.hold(0, 2);
        cluster.start(() -> stopper.stop(main, array));
        assertThat(members).noneMatch(LocalChare::isStopped);
        cluster.release(0, 2);
        assertThat(members).allMatch(LocalChare::isStopped);
    }

    @Test
    void aMemberThatThrowsBetweenTheTwoPhasesHasNotFailed() {
        cluster.hold(0, 2);
        cluster.start(() -> stopper.stop(main, array));
        cluster.fail(members.get(2), new IllegalStateException("a sibling is gone"));
        assertThat(members.get(2).ending.value()).isEqualTo(Outcome.CLEAN);
        assertThat(cluster.node(0).failures.firstUntold()).isNull();
    }

    @Test
    void aLostNodeDoesNotKeepTheOthersFromStopping() {
        cluster.hold(0, 2);
        cluster.start(() -> stopper.stop(main, array));
        cluster.lose(2);
        assertThat(members.subList(0, 4)).allMatch(LocalChare::isStopped);
    }

    @Test
    void stoppingOneMemberLeavesItsSiblingsAlone() {
        cluster.start(() -> stopper.stop(main, array.at(3)));
        assertThat(members).filteredOn(LocalChare::isStopped).containsExactly(members.get(3));
    }

    @Test
    void stoppingAllButMainSparesMainAndTheCharesMadeAfterTheFirstPhase() {
        stopper.prepareToStopAllButMain();
        cluster.settle();
        LocalChare later = cluster.newChare(1);
        stopper.stopPrepared(new int[] {0, 1, 2});
        cluster.settle();
        assertThat(members).allMatch(LocalChare::isStopped);
        assertThat(List.of(main, later)).noneMatch(LocalChare::isStopped);
    }
}
