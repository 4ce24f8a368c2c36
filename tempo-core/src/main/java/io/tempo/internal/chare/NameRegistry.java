package io.tempo.internal.chare;

import io.tempo.ChareProxy;
import io.tempo.internal.address.ChareRef;
import io.tempo.spi.Wait;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** The chares that have names. Node 0 keeps them. */
final class NameRegistry {
    private static final long FIRST_PAUSE_NANOS = 200_000;
    private static final long LONGEST_PAUSE_NANOS = 50_000_000;

    private final Map<String, Holder> holders = new ConcurrentHashMap<>();
    private final AtomicLong claimsMade = new AtomicLong();

    /** {@code number} counts the claims made on the registrar's node. */
    private record Claim(ChareRef chare, ChareRef registrar, long number) {}

    private static final class Holder {
        final Claim claim;

        /** The registrar has restarted since, and its new run may give the name to another chare. */
        volatile boolean isFromFailedRun;

        Holder(Claim claim) {
            this.claim = claim;
        }
    }

    static void register(LocalChare caller, String name, ChareRef chare) {
        Claim claim = new Claim(chare, caller.ref, caller.node.names.claimsMade.incrementAndGet());
        Optional<ChareRef> other = liveHolder(caller, name, claim, () -> "to register \"" + name + "\"");
        if (other.isPresent() && !other.get().equals(chare)) {
            throw new IllegalStateException(
                    "The name \"" + name + "\" belongs to " + other.get() + " until that chare ends.");
        }
    }

    /** Asks again and again, so that a search that has timed out leaves nothing behind. */
    static Optional<ChareProxy> find(LocalChare caller, String name, long deadlineNanos) {
        Wait wait = () -> "for a chare named \"" + name + "\"";
        for (long pause = FIRST_PAUSE_NANOS; ; pause = Math.min(2 * pause, LONGEST_PAUSE_NANOS)) {
            Optional<ChareRef> found = liveHolder(caller, name, null, wait);
            long now = caller.node.scheduler.nowNanos();
            if (found.isPresent() || now >= deadlineNanos) {
                return found.map(ChareProxy.class::cast);
            }
            caller.pause(wait, Math.min(deadlineNanos, now + pause));
        }
    }

    /** The caller may have joined the holder before node 0 hears of its end, so the holder's own node has the last word. */
    private static Optional<ChareRef> liveHolder(LocalChare caller, String name, @Nullable Claim claim, Wait wait) {
        ChareRef ended = null;
        while (true) {
            Optional<ChareRef> holder = caller.await(caller.node.peers.ask(0, new Lookup(name, claim, ended)), wait);
            boolean hasEnded = holder.isPresent() && caller.await(caller.node.ends.hasEnded(holder.get()), wait);
            caller.checkPeers();
            if (!hasEnded) {
                return holder;
            }
            ended = holder.orElseThrow();
        }
    }

    long claimsMade() {
        return claimsMade.get();
    }

    /**
     * Frees the names that a chare gave itself in a run that has failed. A name that the run gave to another chare stays,
     * as that chare does, until the next run gives it away. {@code claimsBefore} is {@link #claimsMade} at the run's start.
     */
    static void endRun(LocalChare restarting, long claimsBefore) {
        if (restarting.node.names.claimsMade() > claimsBefore) {
            restarting.await(
                    restarting.node.peers.ask(0, new EndRun(restarting.ref, claimsBefore)), () -> "to free its names");
        }
    }

    private record EndRun(ChareRef registrar, long claimsBefore) implements Request<Boolean> {
        @Override
        public Signal<Boolean> answerOn(Node node) {
            node.names.holders.forEach((name, holder) -> {
                Claim claim = holder.claim;
                if (claim.registrar.equals(registrar) && claim.number > claimsBefore) {
                    holder.isFromFailedRun = true;
                    if (claim.chare.inContext(ChareRef.OWN_CONTEXT).equals(registrar)) {
                        node.names.holders.remove(name, holder);
                    }
                }
            });
            return Signal.fired(true);
        }

        @Override
        public Boolean answerOfLostNode() {
            return true;
        }
    }

    /**
     * Asks who has a name, and grants {@code claim}, unless that is null, if nobody does.
     *
     * @param ended a holder that the asker knows to have ended
     */
    private record Lookup(
            String name, @Nullable Claim claim, @Nullable ChareRef ended) implements Request<Optional<ChareRef>> {
        @Override
        public Signal<Optional<ChareRef>> answerOn(Node node) {
            Map<String, Holder> holders = node.names.holders;
            Holder holder = holders.computeIfPresent(name, (unused, known) -> isVoid(known) ? null : known);
            if (holder == null && claim != null) {
                Holder granted = new Holder(claim);
                holder = holders.putIfAbsent(name, granted);
                if (holder == null) {
                    node.ends.of(claim.chare).subscribe(outcome -> holders.remove(name, granted));
                }
            }
            return Signal.fired(Optional.ofNullable(holder).map(found -> found.claim.chare));
        }

        private boolean isVoid(Holder holder) {
            return holder.claim.chare.equals(ended)
                    || (holder.isFromFailedRun && claim != null && claim.registrar.equals(holder.claim.registrar));
        }

        @Override
        public Optional<ChareRef> answerOfLostNode() {
            return Optional.empty();
        }
    }
}
