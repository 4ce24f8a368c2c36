package io.tempo.pekko;

import io.tempo.spi.Wire;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** All that a wire hears, on its way to the listener: held until there is one, and with each loss told once. */
final class Inbound implements Wire.Listener {
    /** Completes with a sentence about the first lost node. While the job assembles, that ends it. */
    final CompletableFuture<String> firstLoss = new CompletableFuture<>();

    private final Set<Integer> lost = ConcurrentHashMap.newKeySet();
    private final Set<Integer> departed = ConcurrentHashMap.newKeySet();
    private final List<Consumer<Wire.Listener>> held = new ArrayList<>();
    private volatile Wire.@Nullable Listener listener;
    private volatile boolean isClosed;

    /** The listener is published last, so nothing overtakes what was held. */
    synchronized void listen(Wire.Listener newListener) {
        held.forEach(event -> event.accept(newListener));
        held.clear();
        listener = newListener;
    }

    boolean isLost(int node) {
        return lost.contains(node);
    }

    /** Tells whether the node was lost without a goodbye, and so may never end by itself. */
    boolean hasVanished(int node) {
        return isLost(node) && !departed.contains(node);
    }

    void onGoodbye(int node) {
        departed.add(node);
        onNodeLost(node, "it has left the job");
    }

    void close() {
        isClosed = true;
    }

    @Override
    public void onFrame(int node, byte[] frame) {
        Wire.Listener known = listener;
        if (known == null) {
            byte[] kept = frame.clone();
            deliverOrHold(late -> late.onFrame(node, kept));
        } else if (!isClosed) {
            try {
                known.onFrame(node, frame);
            } catch (RuntimeException | Error e) {
                // The stream now has a hole that no resend will fill, and its reader would wait for ever.
                onNodeLost(node, "what it sent could not be taken in: " + e);
            }
        }
    }

    @Override
    public void onNodeLost(int node, String reason) {
        if (!isClosed && lost.add(node)) {
            firstLoss.complete("Node " + node + " is lost: " + reason + ".");
            deliverOrHold(late -> late.onNodeLost(node, reason));
        }
    }

    private void deliverOrHold(Consumer<Wire.Listener> event) {
        Wire.Listener known;
        synchronized (this) {
            known = listener;
            if (known == null) {
                held.add(event);
                return;
            }
        }
        event.accept(known);
    }
}
