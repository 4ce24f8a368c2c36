package io.tempo.internal.layout;

import org.jspecify.annotations.Nullable;

/** An old owner's own array, which one member on its node may read until the owner recalls it. */
final class SharedSourceArray {
    /** Null once recalled. Guarded by this. */
    private @Nullable Object source;

    SharedSourceArray(Object source) {
        this.source = source;
    }

    /** Returns false, and copies nothing, if the array has been recalled. */
    synchronized boolean copy(PeerTransfer transfer, Object target) {
        if (source == null) {
            return false;
        }
        transfer.copy(source, false, target, false);
        return true;
    }

    /** Returns once the array is not being read, and never will be. */
    synchronized void revoke() {
        source = null;
    }
}
