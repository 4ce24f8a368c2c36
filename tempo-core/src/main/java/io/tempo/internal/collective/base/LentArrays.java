package io.tempo.internal.collective.base;

import java.util.concurrent.locks.StampedLock;

/** Guards the arrays that members lend to one in-place call, so that no thread uses one after its owner has left. */
public final class LentArrays {
    /*
     * A thread uses the arrays only between beginUse and endUse, and does not wait for a message or for a member in
     * between. So a recall waits only for copying and arithmetic that is already under way.
     */

    private final StampedLock users = new StampedLock();
    private volatile boolean isRecalled;

    /** Returns false if the arrays have been recalled. Otherwise the caller must call {@link #endUse}. */
    public boolean beginUse() {
        if (users.tryReadLock() == 0) {
            return false;
        }
        if (isRecalled) {
            endUse();
            return false;
        }
        return true;
    }

    public void endUse() {
        users.tryUnlockRead();
    }

    public boolean isRecalled() {
        return isRecalled;
    }

    /** Returns once no thread uses the arrays, and none can begin to. An interrupt does not cut it short. */
    public void recall() {
        isRecalled = true;
        users.unlockWrite(users.writeLock());
    }
}
