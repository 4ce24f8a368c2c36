package io.tempo.internal.collective.base;

import io.tempo.internal.bulk.PostedReceive;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.StampedLock;

/**
 * Guards the members' own arrays during an in-place call, so that no thread uses an array after its owner has left the
 * call.
 */
public final class LentArrays {
    /*
     * A thread uses the arrays only between beginUse and endUse, and never waits for a message or a member in between.
     * So recall() waits only for copying and arithmetic that is already under way.
     */

    private final StampedLock users = new StampedLock();
    private volatile boolean isRecalled;

    /** The receives through which other threads may write to the arrays. Only the leader adds to it, during a use. */
    private final List<PostedReceive> posted = new ArrayList<>(0);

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

    /** Notes a receive that {@link #recall} must take back. Call it during a use, and before a message can claim it. */
    public void notePosted(PostedReceive receive) {
        posted.add(receive);
    }

    public boolean isRecalled() {
        return isRecalled;
    }

    /** Blocks until no thread uses the arrays, and prevents any later use. It ignores interrupts. */
    public void recall() {
        isRecalled = true;
        users.unlockWrite(users.writeLock());
        for (int receive = 0; receive < posted.size(); receive++) {
            posted.get(receive).recall(false);
        }
    }
}
