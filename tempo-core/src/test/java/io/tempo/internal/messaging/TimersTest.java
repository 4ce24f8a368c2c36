package io.tempo.internal.messaging;

import static org.assertj.core.api.Assertions.assertThat;

import io.tempo.Scheduled;
import io.tempo.Tag;
import io.tempo.internal.chare.LocalChare;
import io.tempo.internal.testing.CapturedStderr;
import io.tempo.internal.testing.ManualCluster;
import io.tempo.internal.testing.NodeParts;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class TimersTest {
    @AutoClose
    private final ManualCluster cluster = new ManualCluster(1);

    private final NodeParts node = cluster.node(0);
    private final Timers timers = new Timers(new FlowControl(node.context, node.rpc, node.chares.unreadBytes()));
    private final LocalChare sender = cluster.newChare(0);
    private final List<Long> sentAtSeconds = new ArrayList<>();
    private boolean hasRoom = true;

    private Scheduled start(int seconds, boolean isPeriodic) {
        Router.Prepared send =
                new Router.Prepared(8, () -> sentAtSeconds.add(cluster.now().toSeconds()), () -> hasRoom);
        return timers.start(sender, sender.ref, Tag.of("tick"), Duration.ofSeconds(seconds), isPeriodic, send);
    }

    @Test
    void aOneOffTimerSendsOnceAndIsOpenOnlyUntilThen() {
        Scheduled timer = start(3, false);
        assertThat(timers.hasOneOff()).isTrue();
        cluster.advance(Duration.ofSeconds(10));
        assertThat(sentAtSeconds).containsExactly(3L);
        assertThat(timers.hasOneOff()).isFalse();
        assertThat(timer.cancel()).isFalse();
    }

    @Test
    void aPeriodicTimerSendsUntilItIsCancelled() {
        Scheduled timer = start(2, true);
        cluster.advance(Duration.ofSeconds(7));
        assertThat(timer.cancel()).isTrue();
        cluster.advance(Duration.ofSeconds(7));
        assertThat(sentAtSeconds).containsExactly(2L, 4L, 6L);
        assertThat(timers.hasPeriodic()).isFalse();
    }

    @Test
    void timersEndWithTheirSender() {
        start(1, false);
        start(1, true);
        cluster.finish(sender);
        cluster.advance(Duration.ofSeconds(5));
        assertThat(sentAtSeconds).isEmpty();
        assertThat(timers.sendsFrom(chare -> true)).isEmpty();
    }

    @Test
    void aPeriodicTimerSkipsItsTicksWhileThereIsNoRoomAndWarnsOnce() {
        try (CapturedStderr stderr = new CapturedStderr()) {
            start(1, true);
            hasRoom = false;
            cluster.advance(Duration.ofSeconds(3));
            hasRoom = true;
            cluster.advance(Duration.ofSeconds(2));
            assertThat(sentAtSeconds).containsExactly(4L, 5L);
            assertThat(stderr.lines()).singleElement().asString().contains("skips its ticks");
        }
    }
}
