package io.tempo.samples;

import io.tempo.Actors;
import io.tempo.Body;
import io.tempo.Member;
import io.tempo.Op;
import io.tempo.Tempo;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import picocli.CommandLine.Command;

/**
 * Tellers, which are plain threads, move money between accounts, which are supervised actors. One account crashes
 * meanwhile and is restarted. Its new object reads the balance from the ledger, and serves the calls that waited in the
 * mailbox.
 */
@Command(name = "bank", description = "Moves money between accounts, one of which crashes: entry methods, supervision.")
public final class Bank implements Sample {
    private static final long OPENING_BALANCE = 100;
    private static final int TELLERS = 4;
    private static final int TRANSFERS_A_TELLER = 200;

    interface Ledger {
        void enter(int account, long amount);

        /** Returns the balance. */
        long open(int account);

        int openings();
    }

    interface Account {
        /** Returns the new balance, or throws {@link Overdrawn}. */
        long add(long amount);

        long balance();

        void crash();
    }

    static final class Overdrawn extends RuntimeException {}

    @Override
    public boolean run(Tempo tempo, int elements, PrintWriter out) throws Exception {
        Ledger ledger = tempo.actor(Ledger.class, self -> new Book(elements));
        Body<Member> account = Actors.serving(self -> new BookedAccount(self.index(), ledger));
        Actors<Account> accounts =
                Actors.of(Account.class, tempo.array(elements, Body.supervised(account, 1, Duration.ofMillis(10))));

        try (ExecutorService threads = Executors.newFixedThreadPool(TELLERS)) {
            var tellers = IntStream.range(0, TELLERS)
                    .mapToObj(teller -> threads.submit(() -> transferAtRandom(accounts, teller)))
                    .toList();
            accounts.at(elements - 1).crash();
            for (Future<?> teller : tellers) {
                teller.get();
            }
        }

        long total = accounts.reduce(Account::balance, Op.sum());
        int restarts = ledger.openings() - elements;
        tempo.stop(accounts.collection());
        tempo.stop(Actors.addressOf(ledger));
        out.println("total = " + total + ", restarts = " + restarts);
        return total == OPENING_BALANCE * elements && restarts == 1;
    }

    private static void transferAtRandom(Actors<Account> accounts, int seed) {
        SplittableRandom random = new SplittableRandom(seed);
        int size = accounts.collection().size();
        for (int i = 0; i < TRANSFERS_A_TELLER; i++) {
            long amount = random.nextLong(OPENING_BALANCE);
            try {
                accounts.at(random.nextInt(size)).add(-amount);
                accounts.at(random.nextInt(size)).add(amount);
            } catch (Overdrawn refused) {
                // The account's exception has reached this thread, and no money has moved.
            }
        }
    }

    private static final class BookedAccount implements Account {
        private final int number;
        private final Ledger ledger;
        private long balance;

        BookedAccount(int number, Ledger ledger) {
            this.number = number;
            this.ledger = ledger;
            balance = ledger.open(number);
        }

        @Override
        public long add(long amount) {
            if (balance + amount < 0) {
                throw new Overdrawn();
            }
            ledger.enter(number, amount);
            balance += amount;
            return balance;
        }

        @Override
        public long balance() {
            return balance;
        }

        @Override
        public void crash() {
            throw new IllegalStateException("Account " + number + " crashes on purpose.");
        }
    }

    private static final class Book implements Ledger {
        private final long[] balances;
        private int openings;

        Book(int accounts) {
            balances = new long[accounts];
            Arrays.fill(balances, OPENING_BALANCE);
        }

        @Override
        public void enter(int account, long amount) {
            balances[account] += amount;
        }

        @Override
        public long open(int account) {
            openings++;
            return balances[account];
        }

        @Override
        public int openings() {
            return openings;
        }
    }

    @Override
    public int defaultElements(Tempo tempo) {
        return 10;
    }
}
