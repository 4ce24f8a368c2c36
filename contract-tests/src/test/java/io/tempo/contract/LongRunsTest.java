package io.tempo.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tempo.ChareProxy;
import io.tempo.Match;
import io.tempo.Member;
import io.tempo.Op;
import io.tempo.PeerFailedException;
import io.tempo.Tag;
import java.time.Duration;
import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Members that call or send in a tight loop get onto faster paths after a while. Those keep every promise. */
@FewSeeds(oneIn = 100)
class LongRunsTest extends Contract {
    private static final int WARM_UP_CALLS = 300;
    private static final Tag<long[]> LONGS = Tag.of("longs");

    private static void warmUp(Member self) {
        for (int call = 0; call < WARM_UP_CALLS; call++) {
            assertThat(self.allreduce(call, Op.sum())).isEqualTo(call * self.size());
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 5, 150})
    void aMixOfShortCallsGivesTheSerialResultsThoughMembersAreLateNowAndThen(int members) {
        run(members, self -> {
            Random shared = new Random(1);
            for (int call = 0; call < 2000 / members + 50; call++) {
                if (shared.nextInt(20 * members) == self.index()) {
                    self.poll(NEVER, Duration.ofNanos(200_000));
                }
                long seed = call;
                double sum = SerialFold.of(0, members, index -> valueOf(seed, index), Double::sum);
                double[] own = {valueOf(seed, self.index()), call};
                switch (shared.nextInt(5)) {
                    case 0 -> self.barrier();
                    case 1 -> assertThat(self.allreduce(own[0], Op.sum())).isEqualTo(sum);
                    case 2 -> assertThat(self.allreduce(own, Op.sum())).containsExactly(sum, call * members);
                    case 3 ->
                        assertThat(self.allreduceAsync(own[0], Op.sum()).await())
                                .isEqualTo(sum);
                    default -> {
                        self.allreduceInPlace(own, Op.sum());
                        assertThat(own).containsExactly(sum, call * members);
                    }
                }
            }
        });
    }

    private static double valueOf(long seed, int index) {
        return Math.scalb(1.0 / (seed + index + 3), index * 7 % 40);
    }

    @Test
    void aLateMismatchNamesTheRightCall() {
        assertThat(failureOf(2, self -> {
                    warmUp(self);
                    assertThatIllegalArgumentException().isThrownBy(() -> self.allreduce(1.0, Op.xor()));
                    self.allreduce(1, self.index() == 0 ? Op.sum() : Op.max());
                }))
                .hasStackTraceContaining("disagree about collective #" + (WARM_UP_CALLS + 1));
    }

    @Test
    void aMemberThatEndsLateStillReleasesTheOther() {
        run(2, self -> {
            warmUp(self);
            if (self.index() == 0) {
                assertThatThrownBy(self::barrier)
                        .isInstanceOf(PeerFailedException.class)
                        .hasMessageContaining("barrier #" + (WARM_UP_CALLS + 1));
            }
        });
    }

    @Test
    void shortAndLongMessagesKeepTheirOrderInBurstsOfAnyLength() {
        run(2, self -> {
            Random shared = new Random(1);
            long[] into = new long[600];
            for (int burst = 0; burst < 600; burst++) {
                for (int left = shared.nextInt(4); left >= 0; left--) {
                    long[] expected = shared.longs(shared.nextInt(8) == 0 ? into.length : shared.nextInt(5))
                            .toArray();
                    if (burst % 2 == self.index()) {
                        self.send(1 - self.index(), LONGS, expected);
                    } else if (left % 2 == 0) {
                        assertThat(self.receive(LONGS)).isEqualTo(expected);
                    } else {
                        assertThat(self.receiveInto(LONGS, into)).isEqualTo(expected.length);
                        assertThat(Arrays.copyOf(into, expected.length)).isEqualTo(expected);
                    }
                }
            }
        });
    }

    @Test
    void theLastMessageOfABusyPartnerArrivesBeforeTheNewsOfItsEnd() {
        ChareProxy main = tempo.proxy();
        ChareProxy echo = tempo.spawn(self -> {
            for (int round = 0; round < WARM_UP_CALLS; round++) {
                self.send(main, NUMBER, self.receive(NUMBER) + 1);
            }
        });
        for (int round = 0; round < WARM_UP_CALLS; round++) {
            tempo.send(echo, NUMBER, round);
            assertThat(tempo.receive(NUMBER.from(echo))).isEqualTo(round + 1);
        }
        assertThatThrownBy(() -> tempo.receive(Match.any().from(echo))).isInstanceOf(PeerFailedException.class);
    }
}
