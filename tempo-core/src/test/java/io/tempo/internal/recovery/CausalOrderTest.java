package io.tempo.internal.recovery;

import static org.assertj.core.api.Assertions.assertThat;

import io.tempo.internal.address.Id;
import io.tempo.internal.cluster.ControlMessage;
import io.tempo.internal.testing.ManualCluster;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class CausalOrderTest {
    private static final long LIMIT_BYTES = 3000;
    private static final Id ARRAY = SampleOutputs.ARRAY.id();
    private static final Output OUTPUT = SampleOutputs.message(0, 0, 3, 0);

    // These tests start no strand, so the cluster needs no closing.
    private final ManualCluster cluster = new ManualCluster(4);
    private final List<ArrayEvent> reported = new ArrayList<>();
    private final List<LogBudget> budgets = cluster.onEach(node -> new LogBudget(node.context.index(), LIMIT_BYTES));
    private final List<CausalOrder> orders = cluster.onEach(node -> {
        int index = node.context.index();
        CausalOrder order = new CausalOrder(index, 4, node.rpc, budgets.get(index));
        node.network.beforeEachPacket(order::beforePacket);
        node.rpc.on(AnyPacket.class, ignored -> {});
        node.rpc.on(ArrayEvent.class, reported::add);
        return order;
    });

    private record AnyPacket() implements ControlMessage {}

    /** Sends a packet from each of the nodes to the next. */
    private void passOn(int... path) {
        for (int hop = 1; hop < path.length; hop++) {
            cluster.node(path[hop - 1]).rpc.tell(path[hop], new AnyPacket());
            cluster.settle();
        }
    }

    /** Loses all nodes but 0 and 1. As in a job, node 1 answers node 0 before the repeats begin. */
    private void rollBack() {
        cluster.lose(2, new int[] {0, 1});
        cluster.lose(3, new int[] {0, 1});
        List<CausalOrder> survivors = orders.subList(0, 2);
        survivors.forEach(order -> order.reset(new CausalOrder.Rollback(1, new int[] {0, 1}, 4)));
        passOn(1, 0);
        survivors.forEach(CausalOrder::beginRepeating);
        cluster.settle();
    }

    private void repeat(int host, Output output) {
        orders.get(1).noteSent(host, output);
        cluster.settle();
    }

    private boolean keepsNothing(int node) {
        return budgets.get(node).hasRoom(LIMIT_BYTES);
    }

    @Test
    void anEventOutlivesItsNodeAndTheOnlyNodeThatItWasToldTo() {
        orders.get(2).noteOutput(OUTPUT, 2);
        passOn(2, 3, 1);
        long[] clock = orders.get(1).now();
        rollBack();
        repeat(2, OUTPUT);
        repeat(3, OUTPUT);
        repeat(2, SampleOutputs.message(1, 0, 3, 0));
        repeat(2, SampleOutputs.message(0, 1, 3, 0));
        repeat(2, SampleOutputs.tick(3, 0));
        assertThat(orders.get(1).isRepeated(clock)).isFalse();
        repeat(2, OUTPUT);
        assertThat(orders.get(1).isRepeated(clock)).isTrue();
        assertThat(orders.get(1).isCatchingUp()).isFalse();
    }

    @Test
    void aClockDoesNotWaitForLaterEventsOfALostNode() {
        long[] earlier = orders.get(1).now();
        orders.get(2).noteOutput(OUTPUT, 1);
        passOn(2, 1);
        rollBack();
        assertThat(orders.get(1).isRepeated(earlier)).isTrue();
        assertThat(orders.get(1).isRepeated(orders.get(1).now())).isFalse();
    }

    @Test
    void anEndThatOnlyALostNodeHadSeenMustComeAgain() {
        orders.get(2).noteEnd(ARRAY);
        passOn(2, 1);
        long[] clock = orders.get(1).now();
        rollBack();
        assertThat(orders.get(1).isRepeated(clock)).isFalse();
        orders.get(0).runOf(ARRAY).hasEnded = true;
        orders.get(0).advance();
        cluster.settle();
        assertThat(orders.get(1).isRepeated(clock)).isTrue();
    }

    @Test
    void aWorkerKeepsAnotherNodesEventUntilItLearnsThatNodeZeroHasIt() {
        orders.get(2).noteOutput(OUTPUT, 1);
        passOn(2, 1, 0);
        assertThat(keepsNothing(1)).isFalse();
        passOn(0, 1);
        assertThat(keepsNothing(1)).isTrue();
        assertThat(keepsNothing(0)).isFalse();
    }

    @Test
    void anEventFromBeforeTheOldestCheckpointIsForgottenEvenIfItComesLate() {
        orders.get(2).noteOutput(OUTPUT, 1);
        passOn(2, 0);
        orders.get(0).forget(ARRAY, 3);
        assertThat(keepsNothing(0)).isFalse();
        orders.get(0).forget(ARRAY, 4);
        orders.get(2).noteOutput(OUTPUT, 2);
        passOn(2, 0);
        assertThat(keepsNothing(0)).isTrue();
    }

    @Test
    void manyEventsOfOtherNodesAskForACheckpoint() {
        IntStream.range(0, 20)
                .forEach(receiver -> orders.get(2).noteOutput(SampleOutputs.message(0, receiver, 3, 0), 1));
        passOn(2, 0);
        assertThat(reported).containsExactly(new ArrayEvent.LogsGrown(ARRAY));
    }
}
