package io.tempo.internal.sync;

import static org.assertj.core.api.Assertions.assertThat;

import io.tempo.ChareStoppedError;
import io.tempo.internal.base.NodeContext;
import io.tempo.internal.testing.BlockingCall;
import io.tempo.internal.testing.ManualCluster;
import io.tempo.spi.Strand;
import io.tempo.spi.Wait;
import java.time.Duration;
import java.util.concurrent.CancellationException;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class WaiterTest {
    private static final Wait FOR_NEWS = () -> "for news";

    @AutoClose
    private final ManualCluster cluster = new ManualCluster(1);

    private final Signal<String> news = new Signal<>();
    private final StoppableWaiter waiter = new StoppableWaiter(cluster.node(0).context);

    private static final class StoppableWaiter extends Waiter {
        final Strand strand;
        boolean isStopped;

        StoppableWaiter(NodeContext node) {
            super(node);
            strand = node.scheduler().borrowedStrand();
        }

        @Override
        public Strand strand() {
            return strand;
        }

        @Override
        public void checkStopped() {
            if (isStopped) {
                throw new ChareStoppedError("stopped");
            }
        }

        @Override
        public void checkPeers() {}
    }

    @Test
    void aWakeWithoutTheSignalDoesNotEndTheWait() {
        BlockingCall<String> wait = cluster.call(() -> waiter.await(news, FOR_NEWS));
        waiter.strand.wake();
        cluster.settle();
        assertThat(wait.isWaiting()).isTrue();
        news.fire("here");
        cluster.settle();
        assertThat(wait.result()).isEqualTo("here");
    }

    @Test
    void aWaitReturnsNullAtItsDeadlineAndNoEarlier() {
        BlockingCall<String> wait = cluster.call(() -> waiter.await(news, FOR_NEWS, 100));
        cluster.advance(Duration.ofNanos(99));
        assertThat(wait.isWaiting()).isTrue();
        cluster.advance(Duration.ofNanos(1));
        assertThat(wait.result()).isNull();
    }

    @Test
    void anInterruptCancelsTheWaitAndSaysWhatItWasFor() {
        assertThat(awaitWhileInterrupted().thrown())
                .isInstanceOf(CancellationException.class)
                .hasMessageContaining("for news");
    }

    @Test
    void theInterruptOfAStopIsReportedAsTheStop() {
        waiter.isStopped = true;
        assertThat(awaitWhileInterrupted().thrown()).isInstanceOf(ChareStoppedError.class);
    }

    @Test
    void aStopWinsOverASignalThatHasFired() {
        BlockingCall<String> wait = cluster.call(() -> waiter.await(news, FOR_NEWS));
        news.fire("here");
        waiter.isStopped = true;
        cluster.settle();
        assertThat(wait.thrown()).isInstanceOf(ChareStoppedError.class);
    }

    private BlockingCall<String> awaitWhileInterrupted() {
        return cluster.call(() -> {
            Thread.currentThread().interrupt();
            return waiter.await(news, FOR_NEWS);
        });
    }
}
