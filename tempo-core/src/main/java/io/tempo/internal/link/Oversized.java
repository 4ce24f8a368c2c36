package io.tempo.internal.link;

import io.tempo.LimitExceededException;

/** Stands for a message that its receiving node had no room for. */
public record Oversized(int sender, int receiver, long bytes) {
    /** If a message of up to this size does not fit, Tempo reports a full heap and not a message that is too large. */
    public static final int SHORT_BYTES = 256 << 10;

    public String describe() {
        return "A message of " + bytes + " bytes from node " + sender + " does not fit into the free heap of node "
                + receiver + ", and is dropped. Send it in pieces, or give that node more heap with -Xmx.";
    }

    public LimitExceededException toException() {
        LimitExceededException exception = new LimitExceededException(describe());
        exception.initCause(
                new OutOfMemoryError("The heap of node " + receiver + " has no room for " + bytes + " bytes."));
        return exception;
    }
}
