package io.tempo.internal.messaging;

import static java.util.Objects.requireNonNull;

import io.tempo.PeerFailedException;
import io.tempo.internal.address.ChareRef;
import io.tempo.internal.chare.DeathWatch;
import io.tempo.internal.chare.LocalChare;
import io.tempo.internal.diagnosis.Need;
import io.tempo.internal.diagnosis.Subject;
import io.tempo.internal.job.Outcome;
import io.tempo.internal.mailbox.Envelope;
import io.tempo.internal.mailbox.Mailbox;
import io.tempo.internal.mailbox.Patterns;
import io.tempo.internal.sync.DependentWait;
import io.tempo.internal.sync.Signal;
import io.tempo.internal.sync.Waiter;
import io.tempo.spi.Strand;
import io.tempo.spi.Wait;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One wait at a mailbox. It ends when a matching message comes, or when all chares that could send one have ended. */
public final class PendingReceive implements DependentWait {
    /** How often a spin begins again because a message has come that does not match. */
    private static final int MOST_SPINS = 8;

    private final Waiter waiter;
    private final DeathWatch deathWatch;
    private final Strand strand;
    private final Mailbox mailbox;
    private final long context;
    private final Patterns<?> patterns;

    /** Null if the wait goes on whichever chares end. */
    private final @Nullable Senders senders;

    private @Nullable Envelope found;

    /** The only chares that can send a match. */
    private final class Senders {
        final List<ChareRef> chares;
        final List<Signal<Outcome>.Subscription> subscriptions;
        volatile boolean haveAllEnded;

        // Guarded by this, and fixed once all have ended.
        @Nullable
        Set<ChareRef> ended;

        Outcome lastOutcome = Outcome.CLEAN;

        @Nullable
        ChareRef lastSender;

        Senders(List<ChareRef> chares) {
            this.chares = chares;
            this.subscriptions = new ArrayList<>(chares.size());
        }

        synchronized void ended(ChareRef sender, Outcome outcome) {
            // If several senders have ended, report one that failed.
            if (lastOutcome.failure() == null) {
                lastSender = sender;
                lastOutcome = outcome;
            }
            ended = ended != null ? ended : new HashSet<>();
            ended.add(sender);
            if (ended.size() == chares.size()) {
                haveAllEnded = true;
                strand.wake();
            }
        }

        /**
         * Returns the senders that can still cause a match. Member 0 of a collection stays in the list after its end,
         * because the message of a watch on the collection names it as the sender.
         */
        synchronized List<Subject> remaining() {
            List<Subject> remaining = new ArrayList<>(chares.size());
            for (ChareRef sender : chares) {
                if (ended == null
                        || !ended.contains(sender)
                        || (sender.id().kind().isCollection() && sender.index() == 0)) {
                    remaining.add(Subject.of(sender));
                }
            }
            return remaining;
        }
    }

    /**
     * {@code senders} are the only chares that can send a match. If it is empty, the wait goes on whichever chares end.
     */
    public PendingReceive(
            Waiter waiter,
            DeathWatch deathWatch,
            Mailbox mailbox,
            long context,
            Patterns<?> patterns,
            List<ChareRef> senders) {
        this.waiter = waiter;
        this.deathWatch = deathWatch;
        this.strand = waiter.strand();
        this.mailbox = mailbox;
        this.context = context;
        this.patterns = patterns;
        this.senders = senders.isEmpty() ? null : new Senders(senders);
    }

    /** Takes a match if one is there, or comes within a short spin. */
    public static @Nullable Envelope takeSoon(Waiter waiter, Mailbox mailbox, long context, Patterns<?> patterns) {
        Envelope envelope = mailbox.take(context, patterns);
        for (int spins = 0; envelope == null && spins < MOST_SPINS && waiter.spinUntil(mailbox::hasArrivals); spins++) {
            envelope = mailbox.take(context, patterns);
        }
        return envelope;
    }

    /** Returns the match. Returns null at the deadline, or once all senders have ended and no match is left. It takes the
     * match, unless {@code into} is given and looks for it.
     */
    @Nullable
    public Envelope await(Wait reason, long deadlineNanos, @Nullable ArrayReceive into) {
        // The work is in methods that return before the park, since a parked chare keeps every frame on its stack.
        try {
            begin();
            while (mustWait(into) && waiter.mayPark(reason, deadlineNanos)) {
                strand.park(reason, deadlineNanos);
            }
            return found;
        } finally {
            end();
        }
    }

    @Override
    public boolean mayHaveNeed() {
        return senders != null;
    }

    @Override
    public @Nullable Need need() {
        List<Subject> remaining = senders == null ? List.of() : senders.remaining();
        return remaining.isEmpty() ? null : new Need(remaining, true, patterns.soleName());
    }

    private void begin() {
        mailbox.expect(context, patterns, strand);
        Senders watched = senders;
        if (watched != null) {
            for (ChareRef sender : watched.chares) {
                watched.subscriptions.add(
                        deathWatch.ending(sender).subscribe(outcome -> watched.ended(sender, outcome)));
            }
        }
    }

    private boolean mustWait(@Nullable ArrayReceive into) {
        // Read this before the mailbox: all of a sender's messages arrive before its end is known.
        boolean noneCanSend = senders != null && senders.haveAllEnded;
        found = into != null ? into.look() : mailbox.take(context, patterns);
        return found == null && !noneCanSend;
    }

    private void end() {
        mailbox.expectNothing();
        if (senders != null) {
            senders.subscriptions.forEach(subscription -> subscription.cancel());
        }
    }

    public Patterns<?> patterns() {
        return patterns;
    }

    /** Returns the exception to throw when all senders have ended and no message has matched. */
    public PeerFailedException failure(LocalChare receiver) {
        Senders ended = requireNonNull(senders);
        return receiver.peerEnded(requireNonNull(ended.lastSender), ended.lastOutcome, this);
    }

    @Override
    public String describe() {
        return "for " + patterns;
    }
}
