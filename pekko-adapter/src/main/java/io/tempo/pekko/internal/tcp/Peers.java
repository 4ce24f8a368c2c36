package io.tempo.pekko.internal.tcp;

import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The {@link DirectPeer}s of one node. A peer, with its buffers, is made when it is first needed. Any thread may get
 * one, and only the selector thread changes the list of those that are connected.
 */
final class Peers {
    private final Map<Integer, DirectPeer> byNode = new ConcurrentHashMap<>();
    private final Function<Integer, DirectPeer> factory;
    private volatile DirectPeer[] connected = {};

    Peers(Function<Integer, DirectPeer> factory) {
        this.factory = factory;
    }

    DirectPeer get(int node) {
        return byNode.computeIfAbsent(node, factory);
    }

    /** Returns null if nothing was ever sent to the node, and it has never connected. */
    @Nullable
    DirectPeer find(int node) {
        return byNode.get(node);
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
