package io.tempo.internal.layout;

import org.jspecify.annotations.Nullable;

/** A sender's own array, from which one member on the same node copies directly until the sender revokes it. */
final class SharedSourceArray {
    /** Null once revoked. Guarded by this. */
    private @Nullable Object source;

    SharedSourceArray(Object source) {
        this.source = source;
    }

    /** Returns false, and copies nothing, if the array has been revoked. */
    synchronized boolean copy(PeerTransfer transfer, Object target) {
        if (source == null) {
            return false;
        }
        transfer.copy(source, false, target, false);
        return true;
    }

    /** Blocks until a copy that is under way has ended, and prevents any later one. */
    synchronized void revoke() {
        source = null;
    }
}
