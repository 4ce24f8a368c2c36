package io.tempo.internal.recovery;

import static org.assertj.core.api.Assertions.assertThat;

import io.tempo.Tag;
import io.tempo.internal.messaging.EncodedMessage;
import io.tempo.internal.testing.ManualCluster;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class InputLogTest {
    private static final long LIMIT_BYTES = 1 << 20;

    // These tests start no strand, so the cluster needs no closing.
    private final ManualCluster cluster = new ManualCluster(1);
    private final List<String> received = new ArrayList<>();
    private final LogBudget budget = new LogBudget(0, LIMIT_BYTES);
    private final CausalOrder order = new CausalOrder(0, 1, cluster.node(0).rpc, budget);
    private final InputLog log = newLog(budget, received);

    /** A checkpoint, and what the array had received by then. */
    private record Saved(long step, List<String> received) {}

    private InputLog newLog(LogBudget itsBudget, List<String> names) {
        InputLog opened = new InputLog(
                itsBudget,
                order,
                (input, where) -> names.add(input.message().tag().name()));
        opened.open(SampleOutputs.ARRAY);
        return opened;
    }

    private static InputLog.Input input(String name, InputLog.Source source) {
        return new InputLog.Input(
                EncodedMessage.to(SampleOutputs.ARRAY.at(0), SampleOutputs.outsider(0), Tag.of(name), new byte[8]),
                source,
                false);
    }

    private void postFromOutside(String name) {
        log.post(input(name, InputLog.Source.OUTSIDE), true);
    }

    private List<Long> rollBackToStart() {
        log.close();
        received.clear();
        List<Long> quiescences = log.rollBackTo(0);
        log.open(SampleOutputs.ARRAY);
        return quiescences;
    }

    @Property(tries = 200, seed = "1")
    void whateverThePausesAndRollbacksAnOpenArrayHasEachMessageOnceAndInOrder(@ForAll long seed) {
        Random random = new Random(seed);
        LogBudget ownBudget = new LogBudget(0, LIMIT_BYTES);
        List<String> posted = new ArrayList<>();
        List<String> state = new ArrayList<>();
        InputLog tested = newLog(ownBudget, state);
        Runnable postSome = () -> {
            for (int left = random.nextInt(3); left > 0; left--) {
                posted.add("message " + posted.size());
                tested.post(input(posted.getLast(), InputLog.Source.OUTSIDE), true);
            }
        };
        Saved older = new Saved(0, List.of());
        Saved newer = older;
        for (int pause = 0; pause < 20; pause++) {
            postSome.run();
            tested.close();
            List<String> atClosing = List.copyOf(state);
            postSome.run();
            assertThat(state).isEqualTo(atClosing);
            if (random.nextBoolean()) {
                older = newer;
                newer = new Saved(newer.step + 1 + random.nextInt(3), atClosing);
                tested.checkpoint(newer.step, older.step);
            } else {
                newer = random.nextBoolean() ? newer : older;
                state.clear();
                state.addAll(newer.received);
                tested.rollBackTo(newer.step);
            }
            tested.open(SampleOutputs.ARRAY);
            assertThat(state).isEqualTo(posted);
        }
        tested.retire(SampleOutputs.ARRAY);
        assertThat(ownBudget.hasRoom(LIMIT_BYTES)).isTrue();
        assertThat(ownBudget.hasRoom(LIMIT_BYTES + 1)).isFalse();
    }

    @Test
    void afterARollbackMessagesWaitUntilTheCausalOrderLetsThemPass() {
        order.onProgress(log::release);
        postFromOutside("old");
        order.reset(new CausalOrder.Rollback(1, new int[] {0}, 1));
        rollBackToStart();
        postFromOutside("new");
        assertThat(received).isEmpty();
        order.beginRepeating();
        assertThat(received).containsExactly("old", "new");
    }

    @Test
    void afterARollbackAMessageWaitsForTheQuiescenceThatItFollowed() {
        postFromOutside("before");
        log.noteQuiescence(1);
        postFromOutside("after");
        assertThat(rollBackToStart()).containsExactly(1L);
        assertThat(received).containsExactly("before");
        log.repeatQuiescence(1);
        assertThat(received).containsExactly("before", "after");
    }

    @Test
    void anUnloggedMessageWaitsForTheOpeningAndIsNotDeliveredAgain() {
        log.close();
        log.post(input("from an array", InputLog.Source.OTHER_ARRAY), false);
        assertThat(received).isEmpty();
        log.open(SampleOutputs.ARRAY);
        assertThat(received).containsExactly("from an array");
        rollBackToStart();
        assertThat(received).isEmpty();
    }
}
