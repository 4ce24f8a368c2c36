package io.tempo.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.tempo.ArrayProxy;
import io.tempo.ChareFailedException;
import io.tempo.ChareProxy;
import io.tempo.ChareStoppedError;
import io.tempo.Inbox;
import io.tempo.Keyed;
import io.tempo.KeyedSpec;
import io.tempo.Member;
import io.tempo.Op;
import io.tempo.PeerFailedException;
import io.tempo.Tag;
import io.tempo.Tempo;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Tests of promises that leave a job closed or unusable, so each test starts a job of its own. */
class CloseTest {
    private static final Tag<Boolean> READY = Tag.of("ready");
    private static final Tag<Boolean> NEVER = Tag.of("never");

    @Test
    void closeWarnsOfElementsOnlyIfACallHasNotReturned() throws Exception {
        for (int job = 0; job <= 100; job++) {
            Tempo tempo = Tempo.start();
            Keyed<Object, KeyedTest.Counter> counters =
                    tempo.keyed(KeyedTest.Counter.class, KeyedSpec.named("counters"), KeyedTest.SimpleCounter::new);
            counters.at(1).add(1);
            assertThat(job % 2 == 0 ? counters.at(1).get() : counters.size()).isEqualTo(1);
            if (job < 100) {
                assertThat(standardErrorOf(tempo::close)).isEmpty();
            } else {
                counters.at(1).start(self -> self.receive(NEVER));
                assertThat(standardErrorOf(tempo::close)).contains("the elements of counters");
            }
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"ONE_JVM", "ROUGH_WIRE", "THREE_JVMS", "PEKKO_CLUSTER"})
    void closeStopsWhatRunsWarnsOnceAndThrowsAnUntoldFailure(Setup setup) throws Exception {
        Tempo tempo = setup.start("");
        ChareProxy main = tempo.proxy();
        List<Long> pids = tempo.compute(3, self -> ProcessHandle.current().pid());
        tempo.array(6, self -> {
            self.barrier();
            self.send(main, READY, true);
            self.receive((self.index() + 1) % self.size(), NEVER);
        });
        for (int i = 0; i < 6; i++) {
            tempo.receive(READY);
        }
        ArrayProxy failing = tempo.array(2, self -> {
            if (self.index() == 1) {
                throw new IOException("untold");
            }
            assertThatThrownBy(self::barrier).isInstanceOf(PeerFailedException.class);
        });
        tempo.join(failing.at(0));
        Inbox inbox = tempo.inbox();
        CompletableFuture<Throwable> host = new CompletableFuture<>();
        Thread.ofPlatform().start(() -> host.complete(catchThrowable(() -> inbox.receive(NEVER))));

        String log = standardErrorOf(() -> {
            assertThatThrownBy(tempo::close)
                    .isInstanceOf(ChareFailedException.class)
                    .hasRootCauseMessage("untold")
                    .hasNoSuppressedExceptions();
            tempo.close();
        });

        assertThat(log).containsOnlyOnce("nobody had joined or stopped").contains("array#2[0]");
        assertThat(host.get()).isInstanceOf(ChareStoppedError.class);
        assertThatThrownBy(() -> tempo.receive(NEVER)).isInstanceOf(ChareStoppedError.class);
        assertThat(pids)
                .filteredOn(pid -> pid != ProcessHandle.current().pid())
                .allMatch(pid -> ProcessHandle.of(pid).isEmpty());
    }

    @ParameterizedTest
    @EnumSource(names = {"ONE_JVM", "ROUGH_WIRE"})
    void aJobWhoseCharesWereJoinedOrStoppedClosesInSilence(Setup setup) {
        String log = standardErrorOf(() -> {
            try (Tempo tempo = setup.start("")) {
                tempo.join(tempo.array(4, Member::barrier));
                tempo.stop(tempo.array(4, self -> self.receive(NEVER)));
            }
        });
        assertThat(log).isEmpty();
    }

    @Test
    void joinAndCloseGiveUpOnAChareThatIgnoresThem() {
        CompletableFuture<Void> release = new CompletableFuture<>();
        Tempo tempo = Setup.ONE_JVM.start("tempo.stop-timeout = 50ms");
        try {
            ArrayProxy array = tempo.array(2, self -> {
                assertThat(self.index()).isZero();
                release.join();
            });
            assertThatThrownBy(() -> tempo.join(array)).isInstanceOf(ChareFailedException.class);
            assertThat(standardErrorOf(tempo::close))
                    .contains("1 chare (array#1[0]) did not end within tempo.stop-timeout");
        } finally {
            release.complete(null);
        }
    }

    @Test
    void runThrowsWhatAMemberThrew() {
        assertThatThrownBy(() -> Tempo.run(4, self -> self.allreduce(1 / (self.index() - 2), Op.sum())))
                .isInstanceOf(ChareFailedException.class)
                .hasMessageStartingWith("member 2 ")
                .hasCauseInstanceOf(ArithmeticException.class)
                .hasNoSuppressedExceptions();
    }

    @Test
    void aKilledWorkerFailsEveryWaitAndIsNamed() {
        try (Tempo tempo = Setup.THREE_JVMS.start("")) {
            long pid = tempo.fork(2, self -> ProcessHandle.current().pid()).await();
            ArrayProxy array = tempo.array(3, self -> self.receive(NEVER));
            ProcessHandle.of(pid).orElseThrow().destroyForcibly();
            assertThatThrownBy(() -> tempo.join(array))
                    .isInstanceOf(PeerFailedException.class)
                    .hasMessageContaining("node 2");
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"ONE_JVM", "ROUGH_WIRE"})
    void messagesLeftUnreadGetOneWarning(Setup setup) {
        String printed = standardErrorOf(() -> {
            try (Tempo tempo = setup.start("")) {
                ArrayProxy array = tempo.array(3, self -> self.receive(Contract.GO));
                tempo.sendAll(array, Contract.TEXT, "unread");
                tempo.sendAll(array, Contract.GO, true);
                tempo.send(tempo.proxy(), Contract.NUMBER, 1);
                tempo.watch(array, Contract.ENDED);
                tempo.awaitAll();
            }
        });
        assertThat(printed)
                .hasLineCount(1)
                .contains("4 messages were never received", "\"text\" from main to array#1[");
    }

    @Test
    void aFailureIsNeverSilentWhileOtherCharesRunOn() {
        CountDownLatch never = new CountDownLatch(1);
        String printed = standardErrorOf(() -> {
            try (Tempo tempo = Setup.ONE_JVM.start("tempo.stop-timeout = 100ms")) {
                tempo.array(2, self -> {
                    Math.divideExact(1, self.index());
                    never.await();
                });
                tempo.sleep(Duration.ofSeconds(1));
                assertThatThrownBy(tempo::awaitAll).hasCauseInstanceOf(ArithmeticException.class);
            }
        });
        assertThat(printed).contains("Nobody has been told yet that member 0");
    }

    private static String standardErrorOf(Runnable action) {
        PrintStream original = System.err;
        ByteArrayOutputStream captured = new ByteArrayOutputStream();
        System.setErr(new PrintStream(captured, true, StandardCharsets.UTF_8));
        try {
            action.run();
        } finally {
            System.setErr(original);
        }
        return captured.toString(StandardCharsets.UTF_8);
    }
}
