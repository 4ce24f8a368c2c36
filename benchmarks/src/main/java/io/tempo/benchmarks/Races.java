package io.tempo.benchmarks;

import static java.util.Objects.requireNonNull;

import io.tempo.ChareProxy;
import io.tempo.Tag;
import io.tempo.internal.mailbox.Envelope;
import io.tempo.internal.mailbox.Mailbox;
import io.tempo.internal.mailbox.Patterns;
import io.tempo.spi.Scheduler;
import io.tempo.spi.Strand;
import java.time.Instant;
import java.util.concurrent.atomic.LongAdder;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.Expect;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.II_Result;
import org.openjdk.jcstress.infra.results.ZZ_Result;

/** The races of the lock-free paths, under jcstress. An outcome that is not listed fails the run. */
public final class Races {
    private static final Tag<Object> TAG = Tag.of("tag");
    private static final Patterns<Object> WANTED = Patterns.of(TAG);
    private static final ChareProxy SOURCE = new ChareProxy() {};
    private static final Scheduler SCHEDULER = Scheduler.onVirtualThreads(Instant.EPOCH);
    private static final long PATIENCE_NANOS = 5_000_000_000L;

    private Races() {}

    static Envelope message(int value) {
        return new Envelope(0, SOURCE, TAG, value, 700);
    }

    static int take(Mailbox mailbox) {
        Envelope envelope = mailbox.take(0, WANTED);
        return envelope == null ? 0 : (int) requireNonNull(envelope.open());
    }

    /** Puts the value into {@code r1}, and 1 into {@code r2} if the wait has lasted until its timeout. */
    static void awaitMessage(Mailbox mailbox, II_Result result) {
        Strand strand = SCHEDULER.borrowedStrand();
        long deadline = SCHEDULER.nowNanos() + PATIENCE_NANOS;
        mailbox.expect(0, WANTED, strand);
        result.r1 = take(mailbox);
        while (result.r1 == 0 && result.r2 == 0) {
            strand.park(() -> "", deadline);
            result.r1 = take(mailbox);
            result.r2 = SCHEDULER.nowNanos() >= deadline ? 1 : 0;
        }
    }

    /** A receiver goes to sleep while its message comes. */
    @JCStressTest
    @Outcome(id = "1, 0", expect = Expect.ACCEPTABLE, desc = "received, and not by a timeout")
    @State
    public static class NoLostWakeUp {
        private final Mailbox mailbox = new Mailbox();

        @Actor
        public void send() {
            mailbox.deliver(message(1));
        }

        @Actor
        public void receive(II_Result result) {
            awaitMessage(mailbox, result);
        }
    }

    /** The owner takes, and sends to itself, while another sends twice. */
    @JCStressTest
    @Outcome(
            id = {"123, 0", "132, 0", "312, 0"},
            expect = Expect.ACCEPTABLE,
            desc = "each once, in order, and no byte left")
    @State
    public static class OrderAndCount {
        private final LongAdder unread = new LongAdder();
        private final Mailbox mailbox = new Mailbox(unread);

        @Actor
        public void send() {
            mailbox.deliver(message(1));
            mailbox.deliver(message(2));
        }

        @Actor
        public void own(II_Result result) {
            mailbox.deliver(message(3));
            result.r1 = take(mailbox);
        }

        @Arbiter
        public void rest(II_Result result) {
            result.r1 = result.r1 * 100 + take(mailbox) * 10 + take(mailbox);
            result.r2 = unread.intValue() + (int) mailbox.unreadBytes();
        }
    }

    /** A message comes as the mailbox closes. */
    @JCStressTest
    @Outcome(
            id = {"true, true", "false, true"},
            expect = Expect.ACCEPTABLE,
            desc = "taken in or refused, and no byte left")
    @State
    public static class Closing {
        private final LongAdder unread = new LongAdder();
        private final Mailbox mailbox = new Mailbox(unread);

        @Actor
        public void send(ZZ_Result result) {
            result.r1 = mailbox.deliver(message(1));
        }

        @Actor
        public void close() {
            mailbox.close();
        }

        @Arbiter
        public void count(ZZ_Result result) {
            result.r2 = unread.sum() == 0 && !mailbox.deliver(message(2));
        }
    }
}
