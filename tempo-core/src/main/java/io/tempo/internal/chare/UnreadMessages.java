package io.tempo.internal.chare;

import io.tempo.internal.address.ChareRef;
import io.tempo.internal.mailbox.Envelope;
import io.tempo.internal.mailbox.Mailbox;
import java.util.List;
import java.util.stream.Stream;

/** Keeps count of the messages that chares left in their mailboxes when they returned. */
public final class UnreadMessages {
    private static final int EXAMPLES = 3;

    private volatile Tally tally = Tally.NONE;

    /** A count of unread messages, with descriptions of a few. */
    public record Tally(long count, List<String> examples) {
        public static final Tally NONE = new Tally(0, List.of());

        public Tally plus(Tally other) {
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

    public void note(ChareRef receiver, Mailbox mailbox) {
        if (mailbox.unreadBytes() == 0) {
            return;
        }
        // No chare has sent the message of a watch, so leaving it unread is no mistake.
        List<Envelope> left = mailbox.unreadMessages(Integer.MAX_VALUE).stream()
                .filter(envelope -> !(envelope.payload() instanceof EndNotification))
                .toList();
        List<String> examples = left.stream()
                .limit(EXAMPLES - tally.examples.size())
                .map(envelope -> envelope.tag() + " from " + envelope.source() + " to " + receiver)
                .toList();
        synchronized (this) {
            tally = tally.plus(new Tally(left.size(), examples));
        }
    }

    public Tally tally() {
        return tally;
    }
}
