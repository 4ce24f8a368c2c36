package io.tempo.internal.chare;

import io.tempo.internal.mailbox.Envelope;
import java.util.List;
import java.util.stream.Stream;

/** Keeps count of the messages that chares left in their mailboxes when they returned. */
final class UnreadMail {
    private static final int EXAMPLES = 3;

    private volatile Tally tally = Tally.NONE;

    /** Some messages: how many, and a few in words. */
    record Tally(long count, List<String> examples) {
        static final Tally NONE = new Tally(0, List.of());

        Tally plus(Tally other) {
            return new Tally(
                    count + other.count,
                    Stream.concat(examples.stream(), other.examples.stream())
                            .limit(EXAMPLES)
                            .toList());
        }

        @Override
        public String toString() {
            return (count == 1 ? "1 message was" : count + " messages were") + " never received: "
                    + String.join("; ", examples) + (count > examples.size() ? "; and more." : ".");
        }
    }

    void note(LocalChare receiver) {
        if (receiver.mailbox.unreadBytes() == 0) {
            return;
        }
        // The news of an end is no message that anybody sent, and need not be read.
        List<Envelope> left = receiver.mailbox.glance(Integer.MAX_VALUE).stream()
                .filter(envelope -> !(envelope.payload() instanceof DeathWatch.News))
                .toList();
        List<String> examples = left.stream()
                .limit(EXAMPLES - tally.examples.size())
                .map(envelope -> envelope.tag() + " from " + envelope.source() + " to " + receiver.ref)
                .toList();
        synchronized (this) {
            tally = tally.plus(new Tally(left.size(), examples));
        }
    }

    Tally tally() {
        return tally;
    }
}
