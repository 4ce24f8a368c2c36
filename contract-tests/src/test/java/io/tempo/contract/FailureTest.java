package io.tempo.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.tempo.ArrayProxy;
import io.tempo.Body;
import io.tempo.Chare;
import io.tempo.ChareFailedException;
import io.tempo.ChareProxy;
import io.tempo.Op;
import io.tempo.PeerFailedException;
import io.tempo.Pending;
import io.tempo.TempoException;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class FailureTest extends Contract {
    /** Holds something that cannot be copied, so it cannot simply be sent to another node. */
    static final class Stubborn extends RuntimeException {
        final Thread thread = Thread.currentThread();

        Stubborn() {
            super("stubborn");
        }
    }

    @Test
    void aMemberThatThrowsReleasesTheOthersWhateverTheyWaitFor() {
        ChareProxy main = tempo.proxy();
        ArrayProxy array = tempo.array(7, self -> {
            if (self.index() == 2) {
                self.sleep(MOMENT);
                throw new IOException("disk on fire");
            }
            try {
                switch (self.index()) {
                    case 0 -> self.receive(NEVER);
                    case 3 -> self.sleep(Duration.ofHours(1));
                    case 5 -> self.receive(4, NEVER);
                    default -> self.barrier();
                }
            } catch (PeerFailedException released) {
                assertThat(released.getStackTrace()).isEmpty();
                assertThatThrownBy(self::barrier).isInstanceOf(PeerFailedException.class);
                self.send(
                        main,
                        TEXT,
                        self.collection().indexOf((ChareProxy) released.proxy()) + ": " + released.getCause());
            }
        });
        ChareFailedException failure = catchThrowableOfType(ChareFailedException.class, () -> tempo.join(array));
        assertThat(failure.proxy()).isEqualTo(array.at(2));
        assertThat(failure).hasMessageContainingAll("member 2", "disk on fire");
        assertThat(failure.getCause()).isExactlyInstanceOf(IOException.class).hasMessage("disk on fire");
        assertThat(failure.getCause().getStackTrace()[0].getFileName()).isEqualTo("FailureTest.java");
        for (int others = 0; others < 6; others++) {
            assertThat(tempo.poll(TEXT, Duration.ZERO).orElseThrow().value())
                    .isEqualTo("2: java.io.IOException: disk on fire");
        }
    }

    @Test
    @FewSeeds(oneIn = 20)
    void theCauseIsWhatWasFirstThrownFromWhicheverMember() {
        for (int round = 0; round < 60; round++) {
            int culprit = round % 6;
            ChareFailedException failure = failureOf(6, self -> {
                if (self.index() == culprit) {
                    throw new IllegalStateException("first");
                }
                self.receive((self.index() + 1) % self.size(), NEVER);
            });
            assertThat(failure.getCause()).isExactlyInstanceOf(IllegalStateException.class);
            assertThat(failure).hasMessageStartingWith("member " + culprit);
        }
    }

    @Test
    @FewSeeds(oneIn = 10)
    void aMemberThatSkipsACollectiveIsNamed() {
        for (int size : new int[] {3, 4, 9}) {
            for (int round = 0; round < 2 * size; round++) {
                int absent = round % size;
                boolean isLate = round >= size;
                ChareFailedException failure = failureOf(size, self -> {
                    self.barrier();
                    if (self.index() != absent) {
                        self.allreduce(1, Op.sum());
                    } else if (isLate) {
                        self.sleep(Duration.ofMillis(5));
                    }
                });
                assertThat(failure.getCause())
                        .isInstanceOf(PeerFailedException.class)
                        .hasMessageContaining("allreduce #2")
                        .hasMessageMatching(".*member " + absent + " of .* has ended.*");
            }
        }
    }

    @Test
    void membersMayCatchTheAbsenceAndEndCleanly() {
        List<Integer> blamed = tempo.compute(
                6,
                self -> self.index() == 2
                        ? 2
                        : self.collection()
                                .indexOf((ChareProxy) catchThrowableOfType(PeerFailedException.class, self::barrier)
                                        .proxy()));
        assertThat(blamed).containsOnly(2);
    }

    @Test
    void stoppingOneMemberReleasesTheCollectiveThatNeedsIt() {
        ArrayProxy array = tempo.array(5, self -> {
            while (true) {
                self.allreduce(1, Op.sum());
            }
        });
        tempo.sleep(MOMENT);
        tempo.stop(array.at(3));
        ChareFailedException failure = catchThrowableOfType(ChareFailedException.class, () -> tempo.join(array));
        assertThat(((PeerFailedException) failure.getCause()).proxy()).isEqualTo(array.at(3));
    }

    @Test
    void anOperatorThatThrowsIsBlamedOnItsMember() {
        ChareFailedException failure = failureOf(12, self -> {
            int index = self.index();
            self.allreduce(1, (a, b) -> index == 2 ? Math.floorDiv(a, b - Math.abs(b)) : a + b);
        });
        assertThat(failure).hasMessageStartingWith("member 2 ").hasCauseExactlyInstanceOf(ArithmeticException.class);
    }

    @Test
    void anOperatorMustNotCallTempo() {
        ChareFailedException failure = failureOf(4, self -> self.allreduce(1, (a, b) -> self.receive(NUMBER)));
        assertThat(failure.getCause()).isInstanceOf(IllegalStateException.class).hasMessageContaining("operator");
    }

    @Test
    void anAssertionThatFailsInAMemberFailsTheTest() {
        ChareFailedException failure =
                failureOf(3, self -> assertThat(self.index()).isNotEqualTo(2));
        assertThat(failure.getCause()).isInstanceOf(AssertionError.class).hasMessageContaining("not to be equal");
    }

    @Test
    void anExceptionThatCannotBeCopiedStillSaysWhatItWas() {
        Pending<Object> pending = tempo.fork(far, self -> {
            throw new Stubborn();
        });
        Throwable cause =
                catchThrowableOfType(ChareFailedException.class, pending::await).getCause();
        assertThat(cause.toString()).contains("Stubborn", "stubborn");
        assertThat(cause.getStackTrace()[0].getFileName()).isEqualTo("FailureTest.java");
    }

    @Test
    void aResultThatCannotBeCopiedFailsItsChare() {
        assertThatThrownBy(() -> tempo.compute(3, self -> Thread.currentThread()))
                .isInstanceOf(ChareFailedException.class)
                .cause()
                .isInstanceOf(TempoException.class)
                .hasMessageContaining("Thread");
    }

    @Test
    void awaitAllThrowsOnceAFailureThatNobodyWasToldOf() {
        tempo.spawn(
                far,
                self -> self.spawn(child -> {
                    throw new IOException("orphan");
                }));
        assertThatThrownBy(tempo::awaitAll)
                .isInstanceOf(ChareFailedException.class)
                .hasRootCauseMessage("orphan");
        tempo.awaitAll();
    }

    @Test
    void aFailureThatWasJoinedWatchedOrReceivedIsNotThrownAgain() {
        Body<Chare> failing = self -> {
            throw new IOException("told");
        };
        int farNode = far;
        tempo.spawn(farNode / 2, self -> {
            ChareProxy joined = self.spawn(farNode, failing);
            for (int again = 0; again < 2; again++) {
                assertThatThrownBy(() -> self.join(joined)).isInstanceOf(ChareFailedException.class);
            }
            self.watch(self.spawn(farNode, failing), ENDED);
            assertThat(self.receive(ENDED).cause()).isInstanceOf(IOException.class);
            ChareProxy silent = self.spawn(farNode, failing);
            assertThatThrownBy(() -> self.receive(NEVER.from(silent)))
                    .isInstanceOf(PeerFailedException.class)
                    .hasRootCauseMessage("told");
        });
        tempo.awaitAll();
    }

    @Test
    void aChareThatDiesOfItsPeersFailureReportsTheOriginalCause() {
        ChareProxy first = tempo.spawn(far, self -> {
            throw new IOException("original");
        });
        ChareProxy second = tempo.spawn(self -> self.receive(NEVER.from(first)));
        ChareFailedException failure = catchThrowableOfType(ChareFailedException.class, () -> tempo.join(second));
        assertThat(failure.proxy()).isEqualTo(second);
        assertThat(failure.getCause()).isInstanceOf(IOException.class);
    }

    @SuppressWarnings("OverrideThrowableToString")
    private static final class Speechless extends RuntimeException {
        @Override
        public String getMessage() {
            throw new UnsupportedOperationException();
        }
    }

    @Test
    void anExceptionWhoseOwnMethodsThrowStillFailsItsChare() {
        ChareProxy chare = tempo.spawn(far, self -> {
            throw new Speechless();
        });
        Throwable thrown = catchThrowable(() -> tempo.join(chare));
        assertThat(thrown.getClass()).isEqualTo(ChareFailedException.class);
        assertThat(thrown.getMessage()).contains("Speechless");
    }
}
