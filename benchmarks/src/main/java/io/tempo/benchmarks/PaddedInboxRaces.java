package io.tempo.benchmarks;

import static io.tempo.benchmarks.Races.awaitMessage;
import static io.tempo.benchmarks.Races.message;
import static io.tempo.benchmarks.Races.take;

import io.tempo.internal.mailbox.Mailbox;
import java.util.concurrent.atomic.LongAdder;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.Expect;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.II_Result;

/** The races of a mailbox's padded inbox and of its slot, under jcstress. */
public final class PaddedInboxRaces {
    private PaddedInboxRaces() {}

    /** The owner pads its mailbox and goes to sleep while its message comes, to the old stack, the new one or the slot. */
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
            mailbox.pad();
            awaitMessage(mailbox, result);
        }
    }

    /** The owner opens and empties the slot while a sender's messages go to the slot or to the stack. */
    @JCStressTest
    @Outcome(id = "1234, 0", expect = Expect.ACCEPTABLE, desc = "each once, in order, and no byte left")
    @State
    public static class OrderAndCount {
        private final LongAdder unread = new LongAdder();
        private final Mailbox mailbox = new Mailbox(unread);

        @Actor
        public void send() {
            for (int value = 1; value <= 4; value++) {
                mailbox.deliver(message(value));
            }
        }

        @Actor
        public void own(II_Result result) {
            mailbox.pad();
            result.r1 = takeSome(0);
        }

        @Arbiter
        public void rest(II_Result result) {
            result.r1 = takeSome(result.r1);
            result.r2 = unread.intValue() + (int) mailbox.unreadBytes();
        }

        private int takeSome(int digits) {
            for (int attempt = 0; attempt < 6; attempt++) {
                int value = take(mailbox);
                digits = value == 0 ? digits : digits * 10 + value;
            }
            return digits;
        }
    }
}
