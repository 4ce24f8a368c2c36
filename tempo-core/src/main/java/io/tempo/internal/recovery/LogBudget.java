package io.tempo.internal.recovery;

import io.tempo.internal.address.Id;
import java.util.concurrent.atomic.AtomicLong;

/** Counts the bytes that one node keeps for rollbacks, against {@code tempo.limits.unread-bytes}. */
public final class LogBudget {
    /** The estimated size of a log entry, without the message's value. */
    static final int ENTRY_BYTES = 192;

    /**
     * The logs cover three intervals: two between the checkpoints that are kept, and the time that it takes to save the
     * next one. So each interval may use a third of the limit.
     */
    private static final int INTERVALS = 3;

    private final int node;
    private final long limitBytes;
    private final AtomicLong bytes = new AtomicLong();
    private final AtomicLong sinceCheckpoint = new AtomicLong();

    LogBudget(int node, long limitBytes) {
        this.node = node;
        this.limitBytes = limitBytes;
    }

    void add(long moreBytes) {
        bytes.addAndGet(moreBytes);
    }

    public boolean hasRoom(long moreBytes) {
        return bytes.get() + moreBytes <= limitBytes;
    }

    /** Counts bytes that stay until later checkpoints free them. */
    void addUntilCheckpoint(long moreBytes) {
        add(moreBytes);
        sinceCheckpoint.addAndGet(moreBytes);
    }

    /**
     * Tells whether the logs have grown so much that the arrays should be saved early. A true answer resets the count.
     */
    boolean takeCheckpointRequest() {
        return sinceCheckpoint.get() > limitBytes / INTERVALS && sinceCheckpoint.getAndSet(0) > 0;
    }

    void onCheckpoint() {
        sinceCheckpoint.set(0);
    }

    public String describeFull(Id array) {
        return "The messages that node " + node + " keeps for a rollback of " + array + " would be more than the "
                + limitBytes
                + " bytes that tempo.limits.unread-bytes allows. A checkpoint frees them, and can be saved only between two steps."
                + " Send less in each step, save more often with tempo.checkpoint.every-steps, or raise the limit.";
    }
}
