package io.tempo.simulator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tempo.Actors;
import io.tempo.Chare;
import io.tempo.Element;
import io.tempo.Keyed;
import io.tempo.KeyedSpec;
import io.tempo.Op;
import io.tempo.Phases;
import io.tempo.Tempo;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Elements that become idle, and the closing of their objects. */
class ElementLifetimeTest extends WithChangingNodes {
    private static final KeyedSpec<Long> PLAIN = KeyedSpec.named("accounts");
    private static final Duration IDLE = Duration.ofMillis(100);
    private static final List<Long> CLOSED = Account.Closing.CLOSED;

    @BeforeEach
    void forgetClosedElements() {
        CLOSED.clear();
    }

    private static Keyed<Long, Account> closing(Tempo tempo, KeyedSpec<Long> spec) {
        return tempo.keyed(Account.class, spec, Account.Closing::new);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void anIdleElementIsRemovedAndABusyOneStays(boolean isCloseable) throws Exception {
        try (Tempo tempo = job(2, "")) {
            Keyed<Long, Account> accounts = tempo.keyed(
                    Account.class,
                    PLAIN.idleAfter(IDLE),
                    self -> isCloseable ? new Account.Closing(self) : new Account.Simple(self));
            accounts.at(1L).add(1);
            accounts.at(2L).addAndRun(1, self -> self.sleep(IDLE.multipliedBy(5)));
            for (long call = 0; call < 5; call++) {
                accounts.at(3L).add(call);
                tempo.sleep(IDLE.minus(MILLI));
            }
            assertThat(accounts.gather(account -> account.entries().size())).isEqualTo(Map.of(2L, 1, 3L, 5));
            tempo.awaitQuiescence();
            assertThat(accounts.size()).isEqualTo(2);
            tempo.sleep(IDLE.multipliedBy(5).dividedBy(4).plus(MILLI));
            assertThat(accounts.size()).isZero();
            assertThat(CLOSED).hasSize(isCloseable ? 3 : 0);
            assertThat(accounts.at(1L).entries()).isEmpty();
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void onlyAStoredElementKeepsItsStateAndMessagesWhenItIsIdle(boolean isStored) throws Exception {
        try (Tempo tempo = job(2, "")) {
            Account account = closing(tempo, (isStored ? PLAIN.stored() : PLAIN).idleAfter(IDLE))
                    .at(1L);
            account.add(1);
            tempo.send(Actors.addressOf(account), NUMBER, 7);
            tempo.sleep(IDLE.multipliedBy(2));
            assertThat(CLOSED).containsExactly(1L);
            assertThat(account.entries()).isEqualTo(isStored ? List.of(1L) : List.of());
            assertThat(account.<Boolean>compute(
                            self -> self.poll(NUMBER, Duration.ZERO).isPresent()))
                    .isEqualTo(isStored);
        }
        assertThat(CLOSED).containsExactly(1L, 1L);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void anObjectIsClosedOnceAtARemovalAMoveAndAStop(boolean isStored) throws Exception {
        try (Tempo tempo = job(2, "")) {
            Keyed<Long, Account> accounts = closing(tempo, isStored ? PLAIN.stored() : PLAIN);
            LongStream.range(0, 10).forEach(key -> accounts.at(key).add(key));
            accounts.at(9L).addAndRun(-1, Element::remove);
            tempo.awaitAll();
            assertThat(CLOSED).containsExactly(9L);
            assertThat(String.join("\n", printed.lines())).contains("An element of accounts has failed to close");

            List<Long> moving = new ArrayList<>();
            for (long key = 0; key < 9; key++) {
                if (accounts.at(key).<Integer>compute(Chare::node) == 1) {
                    moving.add(key);
                }
            }
            CLOSED.clear();
            tempo.removeNode(1);
            assertThat(CLOSED).isNotEmpty().containsExactlyInAnyOrderElementsOf(moving);
            assertThat(accounts.gather(Account::entries))
                    .hasSize(9)
                    .allSatisfy((key, entries) -> assertThat(entries).containsExactly(key));

            CLOSED.clear();
            accounts.at(0L).addAndRun(1, self -> self.receive(NUMBER));
            tempo.sleep(MILLI);
            tempo.stop(accounts);
            tempo.join(accounts);
            assertThat(CLOSED).hasSize(9).doesNotHaveDuplicates();
        }
        assertThat(CLOSED).hasSize(9);
    }

    @Test
    void theObjectsOfAFailedArrayAreClosed() throws Exception {
        try (Tempo tempo = job(2, "")) {
            Keyed<Long, Account> accounts = closing(tempo, PLAIN);
            LongStream.range(0, 4).forEach(key -> accounts.at(key).add(key));
            accounts.at(0L).addAndRun(1, self -> {
                throw new IllegalStateException("broken");
            });
            assertThatThrownBy(() -> tempo.join(accounts)).hasMessageContaining("broken");
            assertThat(CLOSED).containsExactlyInAnyOrder(0L, 1L, 2L, 3L);
        }
    }

    @Test
    void elementsStillBecomeIdleAfterARollbackOfPhases() {
        try (Tempo tempo = job(3, checkpoints() + fault("dead", 2, 25_000))) {
            Keyed<Long, Account> last = tempo.compute(Phases.of(
                    30,
                    self -> self.keyed(Account.class, PLAIN.idleAfter(IDLE), Account.Simple::new),
                    (self, accounts, phase) -> {
                        LongStream.range(0, 6).forEach(key -> accounts.at(key).addLater(phase));
                        self.sleep(MILLI);
                        return accounts;
                    }));
            assertThat(tempo.liveNodes()).containsExactly(0, 1);
            assertThat(last.reduce(account -> account.entries().size(), 0, Op.sum()))
                    .isEqualTo(180);
            tempo.sleep(IDLE.multipliedBy(2));
            assertThat(last.size()).isZero();
        }
    }

    @Test
    void theIdleTimeMustBePositive() {
        assertThatThrownBy(() -> PLAIN.idleAfter(Duration.ZERO)).hasMessageContaining("positive");
    }
}
