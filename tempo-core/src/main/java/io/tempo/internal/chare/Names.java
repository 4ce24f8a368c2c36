package io.tempo.internal.chare;

import io.tempo.ChareProxy;
import io.tempo.internal.address.ChareRef;
import io.tempo.spi.Wait;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The chares that have names. Node 0 keeps them. */
final class Names {
    private static final long FIRST_PAUSE_NANOS = 200_000;
    private static final long LONGEST_PAUSE_NANOS = 50_000_000;

    private final Map<String, Holder> holders = new ConcurrentHashMap<>();

    private record Holder(ChareRef chare, Signal<Outcome> ending) {}

    static void register(Cell caller, String name, ChareRef chare) {
        Optional<ChareRef> other =
                caller.await(caller.node.peers.ask(0, new Claim(name, chare)), () -> "to register \"" + name + "\"");
        caller.checkPeers();
        if (other.isPresent() && !other.get().equals(chare)) {
            throw new IllegalStateException(
                    "The name \"" + name + "\" belongs to " + other.get() + " until that chare ends.");
        }
    }

    /** Asks again and again, so that a search that has timed out leaves nothing behind. */
    static Optional<ChareProxy> find(Cell caller, String name, long deadlineNanos) {
        Wait wait = () -> "for a chare named \"" + name + "\"";
        for (long pause = FIRST_PAUSE_NANOS; ; pause = Math.min(2 * pause, LONGEST_PAUSE_NANOS)) {
            Optional<ChareRef> found = caller.await(caller.node.peers.ask(0, new Claim(name, null)), wait);
            caller.checkPeers();
            long now = caller.node.scheduler.nowNanos();
            if (found.isPresent() || now >= deadlineNanos) {
                return found.map(ChareProxy.class::cast);
            }
            caller.pause(wait, Math.min(deadlineNanos, now + pause));
        }
    }

    /** Asks who has a name, and gives it to {@code claimant}, unless that is null, if nobody does. */
    private record Claim(String name, @Nullable ChareRef claimant) implements Question<Optional<ChareRef>> {
        @Override
        public Signal<Optional<ChareRef>> answerOn(Node node) {
            Map<String, Holder> holders = node.names.holders;
            // Whoever has joined the holder may ask before the listener below has run.
            holders.computeIfPresent(name, (unused, known) -> known.ending.hasFired() ? null : known);
            if (claimant == null) {
                return Signal.fired(Optional.ofNullable(holders.get(name)).map(Holder::chare));
            }
            Holder claim = new Holder(claimant, node.ends.of(claimant));
            Holder holder = holders.putIfAbsent(name, claim);
            if (holder == null) {
                claim.ending.subscribe(outcome -> holders.remove(name, claim));
            }
            return Signal.fired(Optional.ofNullable(holder).map(Holder::chare));
        }

        @Override
        public Optional<ChareRef> answerOfLostNode() {
            return Optional.empty();
        }
    }
}
