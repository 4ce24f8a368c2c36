package io.tempo.internal.context;

import static org.assertj.core.api.Assertions.assertThat;

import io.tempo.Body;
import io.tempo.Chare;
import io.tempo.internal.chare.LocalChare;
import io.tempo.internal.job.Outcome;
import io.tempo.internal.sync.Signal;
import io.tempo.internal.testing.BlockingCall;
import io.tempo.internal.testing.CapturedStderr;
import io.tempo.internal.testing.ManualCluster;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class SupervisorTest {
    private static final Duration BACK_OFF = Duration.ofSeconds(1);

    @AutoClose
    private final CapturedStderr stderr = new CapturedStderr();

    @AutoClose
    private final ManualCluster cluster = new ManualCluster(1);

    private final LocalChare chare = cluster.newInbox(0);
    private final ChareContext context = Contexts.of(cluster.node(0), chare);
    private final List<Long> startSeconds = new ArrayList<>();

    private BlockingCall<?> supervise(int restarts, @Nullable Duration within, Body<Chare> body) {
        Body<Chare> noted = self -> {
            startSeconds.add(cluster.now().toSeconds());
            body.run(self);
        };
        BlockingCall<?> run = cluster.start(() -> new Supervisor<>(noted, restarts, BACK_OFF, within).run(context));
        cluster.advance(Duration.ofHours(1));
        return run;
    }

    private void failRun(Chare self) {
        throw new IllegalStateException("run " + startSeconds.size());
    }

    @Test
    void thePauseDoublesUpToALimitAndTheExceptionAfterTheLastRestartIsThrown() {
        BlockingCall<?> run = supervise(8, null, this::failRun);
        assertThat(startSeconds).containsExactly(0L, 1L, 3L, 7L, 15L, 31L, 63L, 127L, 191L);
        assertThat(run.thrown()).hasMessage("run 9");
        assertThat(stderr.lines())
                .filteredOn(line -> line.contains("threw. Restart"))
                .hasSize(8);
    }

    @Test
    void aRestartNoLongerCountsOnceItIsOldEnough() {
        BlockingCall<?> run = supervise(1, Duration.ofSeconds(5), self -> {
            self.sleep(Duration.ofSeconds(startSeconds.size() < 4 ? 9 : 0));
            failRun(self);
        });
        assertThat(startSeconds).containsExactly(0L, 10L, 20L, 30L);
        assertThat(run.thrown()).hasMessage("run 4");
    }

    @Test
    void anErrorIsNotFollowedByARestart() {
        BlockingCall<?> run = supervise(3, null, self -> {
            throw new StackOverflowError("made up");
        });
        assertThat(run.thrown()).hasMessage("made up");
        assertThat(startSeconds).hasSize(1);
    }

    @Test
    void theScopeOfAFailedRunEndsAndThatOfARunThatReturnsLasts() {
        List<Signal<Outcome>> scopes = new ArrayList<>();
        supervise(1, null, self -> {
            scopes.add(chare.scope());
            if (scopes.size() == 1) {
                failRun(self);
            }
        });
        assertThat(scopes).map(Signal::hasFired).containsExactly(true, false);
    }
}
