package io.tempo.internal.node;

import static org.assertj.core.api.Assertions.assertThat;

import io.tempo.ChareFailedException;
import io.tempo.internal.chare.LocalChare;
import io.tempo.internal.sync.Signal;
import io.tempo.internal.testing.BlockingCall;
import io.tempo.internal.testing.CapturedStderr;
import io.tempo.internal.testing.ManualCluster;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ShutdownTest {
    @AutoClose
    private final CapturedStderr stderr = new CapturedStderr();

    @AutoClose
    private final ManualCluster cluster = new ManualCluster(3, "tempo.stop-timeout = 2s");

    private final List<Integer> released = new ArrayList<>();
    private final List<Shutdown> shutdowns = cluster.onEach(
            node -> new Shutdown(node.chares, node.network, node.directory, () -> released.add(node.context.index())));

    @BeforeEach
    void makeMain() {
        cluster.newMain();
    }

    private BlockingCall<?> close() {
        return cluster.start(shutdowns.getFirst()::close);
    }

    @Test
    void closingReleasesEachNodeOnceAndTellsTheWorkersThatTheEndWasOrderly() {
        List<BlockingCall<Boolean>> workers =
                List.of(cluster.call(shutdowns.get(1)::serve), cluster.call(shutdowns.get(2)::serve));
        assertThat(close().hasReturned()).isTrue();
        assertThat(close().hasReturned()).isTrue();
        assertThat(workers).map(BlockingCall::result).containsExactly(true, true);
        assertThat(released).containsExactlyInAnyOrder(0, 1, 2);
        assertThat(stderr.lines()).isEmpty();
    }

    @Test
    void noChareIsStoppedBeforeEveryNodeKnowsThatTheJobIsClosing() {
        LocalChare chare = cluster.newChare(1);
        cluster.run(chare, () -> chare.await(new Signal<Boolean>(), () -> "for ever"));
        cluster.hold(0, 2);
        close();
        assertThat(chare.isStopped()).isFalse();
        cluster.release(0, 2);
        assertThat(chare.hasEnded()).isTrue();
        assertThat(stderr.lines()).singleElement().asString().contains("stopped 1 chare (" + chare.ref + ")");
    }

    @Test
    void aChareThatIgnoresTheStopDelaysTheEndOnlyByTheStopTimeout() {
        LocalChare neverEnding = cluster.newChare(1);
        BlockingCall<?> closing = close();
        assertThat(closing.isWaiting()).isTrue();
        cluster.advance(Duration.ofSeconds(2));
        assertThat(closing.hasReturned()).isTrue();
        assertThat(stderr.lines()).singleElement().asString().contains("(" + neverEnding.ref + ") did not end");
    }

    @Test
    void aFailureThatIsStillInFlightIsThrownAfterTheNodeIsReleased() {
        cluster.hold(1, 0);
        cluster.fail(cluster.newChare(1), new IllegalStateException("unnoticed"));
        BlockingCall<?> closing = close();
        cluster.release(1, 0);
        assertThat(closing.thrown()).isInstanceOf(ChareFailedException.class).hasRootCauseMessage("unnoticed");
        assertThat(released).contains(0);
    }
}
