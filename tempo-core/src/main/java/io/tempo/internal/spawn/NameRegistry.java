package io.tempo.internal.spawn;

import io.tempo.ChareProxy;
import io.tempo.internal.address.ChareRef;
import io.tempo.internal.address.Id;
import io.tempo.internal.chare.DeathWatch;
import io.tempo.internal.chare.LocalChare;
import io.tempo.internal.cluster.Request;
import io.tempo.internal.cluster.Rpc;
import io.tempo.internal.sync.Signal;
import io.tempo.spi.Wait;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Registers and finds chares by name. Node 0 keeps the names, and the other nodes ask it. */
public final class NameRegistry {
    private static final long FIRST_PAUSE_NANOS = 200_000;
    private static final long LONGEST_PAUSE_NANOS = 50_000_000;

    private final Rpc rpc;
    private final DeathWatch deathWatch;
    private final Map<String, Holder> holders = new ConcurrentHashMap<>();
    private final AtomicLong claimsMade = new AtomicLong();

    /**
     * A request by {@code registrar} to name {@code chare}. {@code number} counts the claims on the registrar's node.
     */
    private record Claim(ChareRef chare, ChareRef registrar, long number) {}

    private static final class Holder {
        final Claim claim;

        /** Whether the registrar has restarted since the claim. Its new run may then give the name to another chare. */
        volatile boolean isFromFailedRun;

        Holder(Claim claim) {
            this.claim = claim;
        }
    }

    public NameRegistry(Rpc rpc, DeathWatch deathWatch) {
        this.rpc = rpc;
        this.deathWatch = deathWatch;
        rpc.onRequest(Lookup.class, lookup -> Signal.fired(onLookup(lookup)));
        rpc.onRequest(EndRun.class, run -> Signal.fired(onEndRun(run)));
    }

    public void register(LocalChare caller, String name, ChareRef chare) {
        Claim claim = new Claim(chare, caller.ref, claimsMade.incrementAndGet());
        Optional<ChareRef> other = liveHolder(caller, name, claim, () -> "to register \"" + name + "\"");
        if (other.isPresent() && !other.get().equals(chare)) {
            throw new IllegalStateException(
                    "The name \"" + name + "\" belongs to " + other.get() + " until that chare ends.");
        }
    }

    /**
     * Waits for a chare with this name. It polls node 0, so that a search that times out leaves no state behind there.
     */
    public Optional<ChareProxy> find(LocalChare caller, String name, long deadlineNanos) {
        Wait wait = () -> "for a chare named \"" + name + "\"";
        for (long pause = FIRST_PAUSE_NANOS; ; pause = Math.min(2 * pause, LONGEST_PAUSE_NANOS)) {
            Optional<ChareRef> found = liveHolder(caller, name, null, wait);
            long now = caller.node.scheduler().nowNanos();
            if (found.isPresent() || now >= deadlineNanos) {
                return found.map(ChareProxy.class::cast);
            }
            caller.pause(wait, Math.min(deadlineNanos, now + pause));
        }
    }

    /**
     * Returns the live chare that has the name. It also asks the holder's own node, because the caller may have joined
     * the holder before node 0 has learned of its end.
     */
    private Optional<ChareRef> liveHolder(LocalChare caller, String name, @Nullable Claim claim, Wait wait) {
        ChareRef ended = null;
        while (true) {
            Optional<ChareRef> holder = caller.await(rpc.askCoordinator(new Lookup(name, claim, ended)), wait);
            boolean hasEnded = holder.isPresent() && caller.await(deathWatch.hasEnded(holder.get()), wait);
            caller.checkPeers();
            if (!hasEnded) {
                return holder;
            }
            ended = holder.orElseThrow();
        }
    }

    public long claimsMade() {
        return claimsMade.get();
    }

    /**
     * Frees the names that a supervised chare gave itself in a run that has failed. A name that the run gave to another
     * chare stays, since that chare lives on, but the next run may reassign it. {@code claimsBefore} is the value of
     * {@link #claimsMade} at the start of the run.
     */
    public void endRun(LocalChare restarting, long claimsBefore) {
        if (claimsMade() > claimsBefore) {
            restarting.await(rpc.askCoordinator(new EndRun(restarting.ref, claimsBefore)), () -> "to free its names");
        }
    }

    private record EndRun(ChareRef registrar, long claimsBefore) implements Request<Boolean> {
        @Override
        public Boolean answerOfLostNode() {
            return true;
        }
    }

    private boolean onEndRun(EndRun run) {
        holders.forEach((name, holder) -> {
            Claim claim = holder.claim;
            if (claim.registrar.equals(run.registrar) && claim.number > run.claimsBefore) {
                holder.isFromFailedRun = true;
                if (claim.chare.inContext(ChareRef.OWN_CONTEXT).equals(run.registrar)) {
                    holders.remove(name, holder);
                }
            }
        });
        return true;
    }

    /**
     * Asks who has a name. If nobody has, the name goes to {@code claim}, unless that is null.
     *
     * @param ended a holder that the asker knows to have ended
     */
    private record Lookup(
            String name, @Nullable Claim claim, @Nullable ChareRef ended) implements Request<Optional<ChareRef>> {
        boolean replaces(Holder holder) {
            return holder.claim.chare.equals(ended)
                    || (holder.isFromFailedRun && claim != null && claim.registrar.equals(holder.claim.registrar));
        }

        @Override
        public Optional<ChareRef> answerOfLostNode() {
            return Optional.empty();
        }
    }

    private Optional<ChareRef> onLookup(Lookup lookup) {
        Holder holder = holders.computeIfPresent(lookup.name, (unused, known) -> lookup.replaces(known) ? null : known);
        if (holder == null && lookup.claim != null) {
            Holder granted = new Holder(lookup.claim);
            holder = holders.putIfAbsent(lookup.name, granted);
            if (holder == null) {
                deathWatch.ending(lookup.claim.chare).subscribe(outcome -> holders.remove(lookup.name, granted));
            }
        }
        return Optional.ofNullable(holder).map(found -> found.claim.chare);
    }

    /** On node 0, frees the names that the members of an array have given each other. */
    public void forgetNamesWithin(Id array) {
        holders.values()
                .removeIf(holder -> holder.claim.registrar.id().equals(array)
                        && holder.claim.chare.id().equals(array));
    }
}
