package io.tempo.internal.team;

import static org.assertj.core.api.Assertions.assertThat;

import io.tempo.PeerFailedException;
import io.tempo.internal.address.CollectionRef;
import io.tempo.internal.chare.LocalChare;
import io.tempo.internal.collective.Barrier;
import io.tempo.internal.collective.Collective;
import io.tempo.internal.collective.Reduction;
import io.tempo.internal.collective.base.LocalRank;
import io.tempo.internal.testing.BlockingCall;
import io.tempo.internal.testing.ManualCluster;
import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class RendezvousTest {
    @AutoClose
    private final ManualCluster cluster = new ManualCluster(2);

    private final CollectionRef array = cluster.newArray(2);
    private final List<Rendezvous> firstCalls = cluster.onEach(node -> {
        CollectiveReceiver.register(
                new CollectivePackets(ManualCluster.JOB, 2), node.network, node.rpc, node.directory);
        return new Team(node.directory.find(array.id()), array).firstRendezvous();
    });

    private <R> BlockingCall<R> enter(int index, Function<LocalRank, Collective<R>> newPart) {
        LocalChare member = cluster.member(array, index);
        Rendezvous call = firstCalls.get(member.node.index());
        Collective<R> part = newPart.apply(call.team.localRank);
        // This is not the member's body, so the member lives on and no news of its end can release another node.
        return cluster.call(() -> part.finish(call.enter(member, array.rankMap().slotOf(index), part)));
    }

    private BlockingCall<?> barrier(int index) {
        return enter(index, rank -> new Barrier(rank, Barrier.BLOCKING));
    }

    private BlockingCall<String> concatenate(int index) {
        return enter(index, rank -> Reduction.<String>toAll(rank, index, "allreduce", "" + index, String::concat));
    }

    @Test
    void nobodyLeavesABarrierBeforeTheLastMemberOfAnyNodeHasEntered() {
        List<BlockingCall<?>> early = List.of(barrier(0), barrier(1), barrier(3));
        assertThat(early).allMatch(BlockingCall::isWaiting);
        assertThat(firstCalls.get(1).absentMembers().stream()).containsExactly(2);
        assertThat(barrier(2).hasReturned()).isTrue();
        assertThat(early).allMatch(BlockingCall::hasReturned);
    }

    @Test
    void valuesAreFoldedInTheOrderOfTheIndicesAndNotOfTheArrivals() {
        List<BlockingCall<String>> calls = List.of(concatenate(3), concatenate(1), concatenate(2), concatenate(0));
        assertThat(calls).map(BlockingCall::result).containsOnly("0123");
    }

    @Test
    void aMemberThatEndsWithoutEnteringReleasesTheOthersOnAllNodesAndGetsTheBlame() {
        List<BlockingCall<?>> calls = List.of(barrier(0), barrier(1), barrier(2));
        cluster.finish(cluster.member(array, 3));
        for (BlockingCall<?> call : calls) {
            assertThat(call.thrown())
                    .isInstanceOf(PeerFailedException.class)
                    .hasMessageContaining("member 3 of " + array + " has ended");
        }
    }

    @Test
    void nodesThatMakeDifferentCallsFailTheCollectionAndNobodyGetsAResult() {
        List<BlockingCall<?>> calls = List.of(barrier(0), barrier(1), concatenate(2), concatenate(3));
        for (BlockingCall<?> call : calls) {
            assertThat(call.thrown()).hasMessageContaining("member 0 called barrier(), but member 2 called allreduce(");
        }
    }
}
