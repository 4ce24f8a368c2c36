package io.tempo.internal.link;

import io.tempo.LimitExceededException;

/** Stands for a message that its receiving node had no room for. */
public record Oversized(int sender, int receiver, long bytes) {
    public String describe() {
        return "A message of " + bytes + " bytes from node " + sender + " does not fit into the free heap of node "
                + receiver + ", and is dropped. Send it in pieces, or give that node more heap with -Xmx.";
    }

    public LimitExceededException toException() {
        return new LimitExceededException(describe());
    }
}
