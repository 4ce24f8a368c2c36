package io.tempo.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tempo.Actors;
import io.tempo.ArraySpec;
import io.tempo.Body;
import io.tempo.Chare;
import io.tempo.DeadlockException;
import io.tempo.Match;
import io.tempo.Member;
import io.tempo.Op;
import io.tempo.PeerFailedException;
import io.tempo.Pending;
import io.tempo.TempoException;
import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.junit.jupiter.api.Test;

class ActorsTest extends Contract {
    interface Account {
        void deposit(int amount);

        int withdraw(int amount) throws IOException;

        int balance();

        Pending<Integer> balanceLater();

        Pending<Integer> balanceOf(Account other);

        int[] doubled(int[] numbers);

        Object awaitAnyMessage();

        int total();

        void crash();

        Thread thread();
    }

    static final class SimpleAccount implements Account {
        private final Chare self;
        private int balance;

        SimpleAccount(Chare self) {
            this.self = self;
        }

        @Override
        public void deposit(int amount) {
            balance += amount;
        }

        @Override
        public int withdraw(int amount) throws IOException {
            if (amount > balance) {
                throw new IOException("only " + balance);
            }
            balance -= amount;
            return balance;
        }

        @Override
        public int balance() {
            return balance;
        }

        @Override
        public Pending<Integer> balanceLater() {
            return Pending.of(balance);
        }

        @Override
        public Pending<Integer> balanceOf(Account other) {
            return other.balanceLater();
        }

        @Override
        public int[] doubled(int[] numbers) {
            Arrays.setAll(numbers, i -> 2 * numbers[i]);
            return numbers;
        }

        @Override
        public Object awaitAnyMessage() {
            return self.receive(Match.any());
        }

        @Override
        public int total() {
            return ((Member) self).allreduce(balance, Op.sum());
        }

        @Override
        public void crash() {
            throw new ArithmeticException("crash");
        }

        @Override
        public Thread thread() {
            return Thread.currentThread();
        }
    }

    private Account open() {
        return tempo.actor(far, Account.class, SimpleAccount::new);
    }

    @Test
    void callsKeepTheirOrderCopyTheirValuesAndBringBackExceptions() throws IOException {
        Account account = open();
        account.deposit(10);
        Pending<Integer> early = account.balanceLater();
        assertThat(account.withdraw(3)).isEqualTo(7);
        assertThat(early.await()).isEqualTo(10);
        assertThatThrownBy(() -> account.withdraw(8))
                .isExactlyInstanceOf(IOException.class)
                .hasMessage("only 7");
        assertThatThrownBy(account::thread).isInstanceOf(TempoException.class).hasMessageContaining("Thread");
        int[] own = {1, 2};
        assertThat(account.doubled(own)).containsExactly(2, 4);
        assertThat(own).containsExactly(1, 2);
        tempo.stop(Actors.addressOf(account));
        assertThatThrownBy(account::balance)
                .isInstanceOf(PeerFailedException.class)
                .hasMessageContaining("balance()");
    }

    @Test
    @FewSeeds(oneIn = 200)
    void aTypedProxyCanBeSentAndAPendingResultDoesNotHoldTheActorUp() {
        Account account = open();
        account.deposit(5);
        assertThat(account.balanceOf(account).toFuture().join()).isEqualTo(5);
        assertThat(tempo.fork(far / 2, self -> account.balance() == 5 ? account : null)
                        .await())
                .isEqualTo(account)
                .hasSameHashCodeAs(account);
        tempo.stop(Actors.addressOf(account));
    }

    @Test
    void aReceiveInsideAMethodNeverTakesACall() {
        Account account = open();
        Pending<Object> received = tempo.fork(self -> account.awaitAnyMessage());
        tempo.awaitQuiescence();
        account.deposit(1);
        tempo.send(Actors.addressOf(account), TEXT, "message");
        assertThat(received.await()).isEqualTo("message");
        assertThat(account.balance()).isEqualTo(1);
        tempo.stop(Actors.addressOf(account));
    }

    @Test
    @FewSeeds(oneIn = 200)
    void manyHostThreadsCanCallOneActor() {
        Account account = open();
        try (ExecutorService threads = Executors.newFixedThreadPool(4)) {
            for (int task = 0; task < 200; task++) {
                threads.execute(() -> {
                    account.deposit(1);
                    account.balance();
                });
            }
        }
        assertThat(account.balance()).isEqualTo(200);
        tempo.stop(Actors.addressOf(account));
    }

    @Test
    void aCallOnACollectionIsABroadcastWhoseResultsFold() {
        Actors<Account> accounts = tempo.actors(Account.class, ArraySpec.of(5), SimpleAccount::new);
        accounts.all().deposit(1);
        accounts.at(4).deposit(3);
        assertThat(accounts.gather(Account::total)).containsExactly(8, 8, 8, 8, 8);
        assertThat(accounts.<String>reduce(account -> "" + account.balance(), (a, b) -> "(" + a + b + ")"))
                .isEqualTo("(((11)(11))4)");
        assertThatThrownBy(() -> accounts.gather(account -> account.withdraw(2)))
                .isInstanceOf(IOException.class);
        assertThatThrownBy(() -> accounts.all().balance()).hasMessageContaining("gather");
        tempo.stop(accounts.collection().at(2));
        assertThatThrownBy(() -> accounts.gather(Account::balance))
                .isInstanceOf(PeerFailedException.class)
                .hasMessageContaining("member 2");
        tempo.stop(accounts.collection());
    }

    @Test
    void aSupervisedActorKeepsItsAddressAndMailboxUntilItsRestartsRunOut() {
        Account account = Actors.proxy(
                Account.class, tempo.spawn(far, Body.supervised(Actors.serving(SimpleAccount::new), 2, MOMENT)));
        Duration start = tempo.now();
        account.deposit(100);
        account.crash();
        account.crash();
        account.deposit(1);
        assertThat(account.balance()).isEqualTo(1);
        assertThat(tempo.now().minus(start)).isGreaterThanOrEqualTo(MOMENT.multipliedBy(3));
        account.crash();
        assertThatThrownBy(account::balance)
                .isInstanceOf(PeerFailedException.class)
                .hasCauseInstanceOf(ArithmeticException.class);
    }

    @Test
    void aCallThatCanNeverReturnIsADeadlock() {
        Account account = open();
        assertThatThrownBy(account::awaitAnyMessage)
                .isInstanceOf(DeadlockException.class)
                .hasMessageContaining("for the reply to awaitAnyMessage()");
    }
}
