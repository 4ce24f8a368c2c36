package io.tempo.internal.messaging;

import static org.assertj.core.api.Assertions.assertThat;

import io.tempo.LimitExceededException;
import io.tempo.Tag;
import io.tempo.internal.address.ChareRef;
import io.tempo.internal.chare.LocalChare;
import io.tempo.internal.mailbox.Envelope;
import io.tempo.internal.mailbox.Patterns;
import io.tempo.internal.sync.Signal;
import io.tempo.internal.testing.BlockingCall;
import io.tempo.internal.testing.ManualCluster;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class FlowControlTest {
    private static final int MIB = 1 << 20;
    private static final Duration SEND_DELAY = Duration.ofMillis(20);
    private static final Duration ONE_POLL = Duration.ofMillis(1);

    @AutoClose
    private final ManualCluster cluster =
            new ManualCluster(2, "tempo.limits.unread-bytes = 16MiB", "tempo.limits.send-delay = 20ms");

    private final List<FlowControl> controls =
            cluster.onEach(node -> new FlowControl(node.context, node.rpc, node.chares.unreadBytes()));
    private final LocalChare sender = cluster.newInbox(0);
    private final LocalChare receiver = cluster.newInbox(1);

    /** The envelope only claims to have that size. */
    private void deliver(int bytes) {
        receiver.mailbox.deliver(new Envelope(ChareRef.OWN_CONTEXT, sender.ref, Tag.of("bulk"), null, bytes));
        controls.get(1).checkMailbox(receiver, 0);
        cluster.settle();
    }

    private void receive() {
        receiver.mailbox.take(ChareRef.OWN_CONTEXT, Patterns.any());
        cluster.advance(ONE_POLL);
    }

    private BlockingCall<?> send() {
        return cluster.start(() -> controls.get(0).awaitReceiver(sender, receiver.ref));
    }

    @Test
    void aSenderIsHeldUntilItsSlowReceiverCatchesUp() {
        deliver(5 * MIB);
        BlockingCall<?> send = send();
        assertThat(send.isWaiting()).isTrue();
        receive();
        assertThat(send.hasReturned()).isTrue();
    }

    @Test
    void aReceiverThatWaitsForOthersHoldsNobody() {
        cluster.call(() -> receiver.await(new Signal<Boolean>(), () -> "for another chare"));
        deliver(5 * MIB);
        assertThat(send().hasReturned()).isTrue();
    }

    @Test
    void aReceiverThatTakesNothingHoldsForOneDelayAndThenNotUntilItsMailboxDoubles() {
        deliver(5 * MIB);
        BlockingCall<?> send = send();
        cluster.advance(SEND_DELAY);
        assertThat(send.hasReturned()).isTrue();
        deliver(MIB);
        assertThat(send().hasReturned()).isTrue();
        deliver(5 * MIB);
        assertThat(send().isWaiting()).isTrue();
    }

    @Test
    void aSendToAFullNodeIsRefusedAfterTheDelayAndAllowedOnceThereIsRoom() {
        deliver(17 * MIB);
        BlockingCall<?> refused = cluster.start(() -> controls.get(0).checkRoom(sender, 1, 1));
        assertThat(refused.isWaiting()).isTrue();
        cluster.advance(SEND_DELAY);
        assertThat(refused.thrown()).isInstanceOf(LimitExceededException.class).hasMessageContaining("on node 1");

        BlockingCall<?> allowed = cluster.start(() -> controls.get(0).checkRoom(sender, 1, 1));
        receive();
        assertThat(allowed.hasReturned()).isTrue();
    }

    @Test
    void theBlocksOfALostNodeAreLifted() {
        deliver(17 * MIB);
        BlockingCall<?> send = send();
        controls.get(0).liftBlocks(1);
        cluster.settle();
        assertThat(send.hasReturned()).isTrue();
        assertThat(controls.get(0).hasRoom(1, 1)).isTrue();
    }
}
