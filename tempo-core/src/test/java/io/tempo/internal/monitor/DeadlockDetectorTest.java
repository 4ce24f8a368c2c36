package io.tempo.internal.monitor;

import static org.assertj.core.api.Assertions.assertThat;

import io.tempo.DeadlockException;
import io.tempo.Scheduled;
import io.tempo.Tag;
import io.tempo.internal.chare.ChareStopper;
import io.tempo.internal.chare.LocalChare;
import io.tempo.internal.cluster.ControlMessage;
import io.tempo.internal.messaging.FlowControl;
import io.tempo.internal.messaging.Router;
import io.tempo.internal.messaging.Timers;
import io.tempo.internal.sync.Signal;
import io.tempo.internal.testing.BlockingCall;
import io.tempo.internal.testing.ManualCluster;
import io.tempo.internal.testing.NodeParts;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class DeadlockDetectorTest {
    /** The time of many searches. */
    private static final Duration LONG_TIME = Duration.ofSeconds(2);

    @AutoClose
    private final ManualCluster cluster = new ManualCluster(3);

    private final List<Timers> timers =
            cluster.onEach(node -> new Timers(new FlowControl(node.context, node.rpc, node.chares.unreadBytes())));
    private final DeadlockDetector detector = cluster.onEach(this::newDetector).getFirst();
    private final LocalChare main = cluster.newMain();
    private final LocalChare worker = cluster.newChare(1);
    private BlockingCall<?> mainsWait;

    private record Note() implements ControlMessage {}

    private DeadlockDetector newDetector(NodeParts node) {
        MonitorServices services = new MonitorServices(
                node.context,
                node.membership,
                node.network,
                node.rpc,
                node.job,
                node.failures,
                node.directory,
                node.chares.hostThreads(),
                new ChareStopper(node.rpc, node.directory, node.arrays),
                timers.get(node.context.index()),
                null);
        Pinning pinning = new Pinning(node.directory, node.context.log());
        return new DeadlockDetector(services, pinning, new StatusCollector(services, pinning), () -> null);
    }

    @BeforeEach
    void letEveryChareWait() {
        detector.start(main);
        cluster.run(worker, () -> worker.await(new Signal<Boolean>(), () -> "for a task"));
        mainsWait = cluster.call(() -> main.await(new Signal<Boolean>(), () -> "for a result"));
    }

    private void assertNoDeadlockUntil(Runnable lastActivityEnds) {
        cluster.advance(LONG_TIME);
        assertThat(mainsWait.isWaiting()).isTrue();
        lastActivityEnds.run();
        cluster.advance(LONG_TIME);
        assertThat(mainsWait.thrown()).isInstanceOf(DeadlockException.class);
    }

    @Test
    void aDeadlockIsThrownInMainWithEveryWaitAndStopsTheOtherChares() {
        cluster.advance(LONG_TIME);
        assertThat(mainsWait.thrown())
                .isInstanceOf(DeadlockException.class)
                .hasMessageContainingAll("for a task", "for a result");
        assertThat(worker.hasEnded()).isTrue();
        assertThat(main.isStopped()).isFalse();
    }

    @Test
    void thereIsNoDeadlockWhileAPacketIsInFlight() {
        cluster.node(1).rpc.on(Note.class, note -> {});
        cluster.hold(2, 1);
        cluster.node(2).rpc.tell(1, new Note());
        assertNoDeadlockUntil(() -> cluster.release(2, 1));
    }

    @Test
    void thereIsNoDeadlockWhileATimerWillSend() {
        Scheduled timer = timers.get(1)
                .start(
                        worker,
                        main.ref,
                        Tag.of("alarm"),
                        Duration.ofDays(1),
                        false,
                        new Router.Prepared(8, () -> {}, () -> true));
        assertNoDeadlockUntil(timer::cancel);
    }

    @Test
    void thereIsNoDeadlockWhileTheRuntimeWorksInTheBackground() {
        cluster.node(2).job.countBackgroundWork(true);
        assertNoDeadlockUntil(() -> cluster.node(2).job.countBackgroundWork(false));
    }
}
