package io.tempo.internal.chare;

import static java.util.Objects.requireNonNull;

import io.tempo.internal.address.ChareRef;
import io.tempo.internal.mailbox.Envelope;
import io.tempo.internal.mailbox.Mailbox;
import io.tempo.internal.mailbox.Patterns;
import io.tempo.spi.Strand;
import io.tempo.spi.Wait;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** One wait at a mailbox, for a message or for the end of all who could send it. */
final class Reception implements Wait {
    private final Waiter waiter;
    private final Strand strand;
    private final Mailbox mailbox;
    private final long context;
    private final Patterns<?> patterns;
    private final List<ChareRef> senders;
    private final AtomicInteger liveSenders;
    private volatile Outcome lastOutcome = Outcome.CLEAN;
    private volatile @Nullable ChareRef lastSender;

    /** {@code senders} are the only chares that can send a match. If it is empty, no end cuts the wait short. */
    Reception(Waiter waiter, Mailbox mailbox, long context, Patterns<?> patterns, List<ChareRef> senders) {
        this.waiter = waiter;
        this.strand = waiter.strand();
        this.mailbox = mailbox;
        this.context = context;
        this.patterns = patterns;
        this.senders = senders;
        this.liveSenders = new AtomicInteger(senders.size());
    }

    /** Takes a match if one is there, or comes within a short spin. */
    static @Nullable Envelope takeSoon(Waiter waiter, Mailbox mailbox, long context, Patterns<?> patterns) {
        Envelope envelope = mailbox.take(context, patterns);
        if (envelope == null && waiter.spinUntil(mailbox::hasArrivals)) {
            envelope = mailbox.take(context, patterns);
        }
        return envelope;
    }

    /** Returns null at the deadline, or once all senders have ended and their messages are used up. */
    @Nullable
    Envelope await(Wait reason, long deadlineNanos) {
        return await(reason, deadlineNanos, false);
    }

    @Nullable
    Envelope await(Wait reason, long deadlineNanos, boolean leavesInPlace) {
        mailbox.expect(context, patterns, strand);
        List<Signal<Outcome>.Subscription> subscriptions = new ArrayList<>(senders.size());
        try {
            for (ChareRef sender : senders) {
                subscriptions.add(waiter.node.ends.of(sender).subscribe(outcome -> senderEnded(sender, outcome)));
            }
            while (true) {
                // Read this before the mailbox: a sender's messages are all there before its end is known.
                boolean noneCanSend = !senders.isEmpty() && liveSenders.get() == 0;
                Envelope envelope = leavesInPlace ? mailbox.peek(context, patterns) : mailbox.take(context, patterns);
                if (envelope != null || noneCanSend || !waiter.parkUnlessLate(reason, deadlineNanos)) {
                    return envelope;
                }
            }
        } finally {
            mailbox.expectNothing();
            subscriptions.forEach(subscription -> subscription.cancel());
        }
    }

    private synchronized void senderEnded(ChareRef sender, Outcome outcome) {
        // Of several ends, a failure explains the most.
        if (lastOutcome.failure() == null) {
            lastSender = sender;
            lastOutcome = outcome;
        }
        if (liveSenders.decrementAndGet() == 0) {
            strand.wake();
        }
    }

    Patterns<?> patterns() {
        return patterns;
    }

    ChareRef endedSender() {
        return requireNonNull(lastSender);
    }

    Outcome outcomeOfEndedSender() {
        return lastOutcome;
    }

    @Override
    public String describe() {
        return "for " + patterns;
    }
}
