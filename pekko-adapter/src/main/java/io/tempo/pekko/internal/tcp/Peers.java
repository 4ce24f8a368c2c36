package io.tempo.pekko.internal.tcp;

import static java.util.Objects.requireNonNull;

import java.util.Arrays;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * The {@link DirectPeer}s of one node. A peer, with its buffers, is made when it is first needed. Any thread may get
 * one, and only the selector thread changes the list of those that are connected.
 */
final class Peers {
    /** It is replaced by a longer one when a node joins. */
    private volatile AtomicReferenceArray<@Nullable DirectPeer> byNode;

    private final IntFunction<DirectPeer> factory;
    private volatile DirectPeer[] connected = {};

    Peers(int nodes, IntFunction<DirectPeer> factory) {
        this.byNode = new AtomicReferenceArray<>(nodes);
        this.factory = factory;
    }

    DirectPeer get(int node) {
        DirectPeer peer = find(node);
        return peer != null ? peer : make(node);
    }

    private synchronized DirectPeer make(int node) {
        if (node >= byNode.length()) {
            DirectPeer[] longer = new DirectPeer[node + 1];
            Arrays.setAll(longer, this::find);
            byNode = new AtomicReferenceArray<>(longer);
        }
        if (byNode.get(node) == null) {
            byNode.set(node, factory.apply(node));
        }
        return requireNonNull(byNode.get(node));
    }

    /** Returns null if nothing was ever sent to the node, and it has never connected. */
    @Nullable
    DirectPeer find(int node) {
        AtomicReferenceArray<@Nullable DirectPeer> known = byNode;
        return node < known.length() ? known.get(node) : null;
    }

    /** Returns the peers that have a connection, or had one a moment ago. The caller must not change the array. */
    DirectPeer[] connected() {
        return connected;
    }

    void addConnected(DirectPeer peer) {
        DirectPeer[] before = connected;
        DirectPeer[] after = Arrays.copyOf(before, before.length + 1);
        after[before.length] = peer;
        connected = after;
    }

    void removeConnected(DirectPeer peer) {
        connected =
                Arrays.stream(connected).filter(other -> !other.equals(peer)).toArray(DirectPeer[]::new);
    }
}
