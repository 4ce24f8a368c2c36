package io.tempo.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.tempo.ArrayProxy;
import io.tempo.ArraySpec;
import io.tempo.Body;
import io.tempo.Chare;
import io.tempo.ChareFailedException;
import io.tempo.ChareProxy;
import io.tempo.DeadlockException;
import io.tempo.Inbox;
import io.tempo.Op;
import io.tempo.Pending;
import io.tempo.Tag;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;

class DeadlockTest extends Contract {
    private static final Duration SEVERAL_CHECKS = Duration.ofMillis(700);

    private String reportOf(Runnable wait) {
        Throwable thrown = catchThrowable(wait::run);
        assertThat(thrown).isInstanceOf(DeadlockException.class);
        return thrown.getMessage();
    }

    @Test
    void theReportNamesTheOddOneOutItsLineAndItsNearMiss() {
        ArrayProxy grid = tempo.array(ArraySpec.of(8).named("grid"), self -> {
            if (self.index() == 2) {
                self.send(3, Tag.<Integer>of("halo-right").at(7), 1);
            } else if (self.index() == 3) {
                self.receive(2, Tag.<Integer>of("halo-left").at(7));
            }
            self.allreduce(1, Op.sum());
        });
        assertThat(reportOf(() -> tempo.join(grid)).replaceAll(":\\d+", ":N")).isEqualTo("""
                Deadlock: all 8 members of array "grid" are waiting.
                  grid[3] waits at DeadlockTest.java:N for "halo-left" (key 7) from grid[2].
                          Its mailbox holds "halo-right" (key 7) from grid[2]. Do the send and the receive use the same tag?
                  grid[0-2,4-7] wait at DeadlockTest.java:N in allreduce #1, which grid[3] has not entered.
                  main waits at DeadlockTest.java:N for the end of grid.""");
        tempo.join(grid);
        assertThat(tempo.<Integer>compute(3, self -> self.allreduce(1, Op.sum())))
                .containsExactly(3, 3, 3);
    }

    @Test
    @FewSeeds(oneIn = 200)
    void theReportOfManyStaysShort() {
        tempo.array(ArraySpec.of(20_000).named("ring"), self -> self.receive((self.index() + 1) % self.size(), NUMBER));
        String report = reportOf(tempo::awaitAll);
        assertThat(report)
                .contains("ring[0-19999] wait at DeadlockTest.java:", "ring[0], for one, for \"number\" from ring[1]")
                .hasLineCount(3);
    }

    @Test
    void aWaitForAPendingOrANonBlockingCollectiveCountsToo() {
        Pending<Boolean> never = tempo.fork(far, self -> self.receive(NEVER));
        tempo.spawn(self -> never.await());
        tempo.array(3, self -> {
            if (self.index() == 1) {
                self.receive(NEVER);
            }
            self.barrierAsync().await();
        });
        assertThat(reportOf(never::await))
                .contains("all 6 live chares", "in barrierAsync #1", "[1] has not entered", "for the result of");
    }

    @Test
    void aMainChareThatWaitsAloneIsToldOfTheWrongKey() {
        tempo.send(tempo.proxy(), NUMBER.at(1), 1);
        assertThat(reportOf(() -> tempo.receive(NUMBER.at(2)))).contains("no other chare is left", "the same key?");
        tempo.receive(NUMBER.at(1));
    }

    @Test
    @FewSeeds(oneIn = 200)
    void aTimeoutBlockingOutsideTempoAndAnOpenInboxAreNoDeadlock() throws InterruptedException {
        ChareProxy main = tempo.proxy();
        ChareProxy slow = tempo.spawn(far, self -> {
            self.poll(NEVER, SEVERAL_CHECKS);
            Thread.sleep(SEVERAL_CHECKS);
        });
        Inbox inbox = tempo.inbox();
        Thread host = Thread.ofPlatform().start(() -> {
            try (inbox) {
                inbox.join(slow);
                LockSupport.parkNanos(SEVERAL_CHECKS.toNanos());
                inbox.send(main, NUMBER, 1);
            }
        });
        assertThat(tempo.receive(NUMBER)).isEqualTo(1);
        host.join();
    }

    @Test
    void aLiveJobGivesTheSamePicture() {
        ArrayProxy array = tempo.array(ArraySpec.of(4).named("idle"), self -> self.receive(GO));
        while (!tempo.status().contains("idle[0-3] wait at DeadlockTest.java:")) {
            tempo.sleep(MOMENT);
        }
        assertThat(tempo.status())
                .contains("Live chares: 5, of which 1 running and 4 waiting.", "for \"go\".", "main runs.");
        tempo.sendAll(array, GO, true);
    }

    @Test
    void aFailureThatLeavesOthersWaitingComesFirst() {
        Body<Chare> failing = self -> {
            self.spawn(helper -> helper.receive(NEVER));
            throw new ArithmeticException("the reason");
        };
        tempo.spawn(far, failing);
        assertThatThrownBy(tempo::awaitAll)
                .isInstanceOf(ChareFailedException.class)
                .hasCauseInstanceOf(ArithmeticException.class);
        ChareProxy second = tempo.spawn(far, failing);
        assertThat(reportOf(() -> tempo.receive(NEVER))).contains("Before that, " + second + " failed", "the reason");
        assertThatThrownBy(() -> tempo.join(second)).isInstanceOf(ChareFailedException.class);
    }

    @Test
    void aThreadWithAnInboxThatAwaitsAPendingCountsAsWaiting() throws InterruptedException {
        Pending<Boolean> never = tempo.fork(far, self -> self.receive(NEVER));
        Inbox inbox = tempo.inbox();
        Thread host = Thread.ofPlatform().start(() -> {
            inbox.probe(NEVER);
            Throwable unused = catchThrowable(never::await);
        });
        assertThat(reportOf(() -> tempo.receive(NEVER))).contains(inbox.proxy() + " waits");
        host.join();
    }
}
