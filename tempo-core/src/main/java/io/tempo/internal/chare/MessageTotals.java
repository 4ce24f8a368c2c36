package io.tempo.internal.chare;

import java.util.concurrent.atomic.LongAdder;

/** Counts the messages that this node's ended chares have sent and received. A live chare keeps its own counts. */
public record MessageTotals(LongAdder sent, LongAdder bytesSent, LongAdder received) {
    MessageTotals() {
        this(new LongAdder(), new LongAdder(), new LongAdder());
    }

    /** Counts a body or a function, with the values that it captures, that goes to {@code otherNodes} nodes. */
    public void countCode(long bytes, int otherNodes) {
        bytesSent.add(bytes * otherNodes);
    }

    void add(long moreSent, long moreBytes, long moreReceived) {
        sent.add(moreSent);
        bytesSent.add(moreBytes);
        received.add(moreReceived);
    }
}
