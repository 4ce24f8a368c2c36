package io.tempo.internal.chare;

import io.tempo.Counters;
import java.util.concurrent.atomic.LongAdder;

/** Adds up a node's counters. Each chare counts for itself, so that a send touches nothing that another core does. */
final class Metrics {
    private final Node node;

    // What chares had counted when they ended.
    private final LongAdder sent = new LongAdder();
    private final LongAdder bytes = new LongAdder();
    private final LongAdder received = new LongAdder();

    private record NodeCounters(
            long messagesSent,
            long bytesSent,
            long messagesReceived,
            long unreadMessages,
            long unreadBytes,
            long deepestMailbox,
            long dropped,
            long framesResent)
            implements Counters {}

    record Read() implements Request<Counters> {
        @Override
        public Signal<Counters> answerOn(Node node) {
            return Signal.fired(node.meter.read());
        }

        @Override
        public Counters answerOfLostNode() {
            return new NodeCounters(0, 0, 0, 0, 0, 0, 0, 0);
        }
    }

    Metrics(Node node) {
        this.node = node;
    }

    void keep(LocalChare ended) {
        sent.add(ended.messagesSent);
        bytes.add(ended.bytesSent);
        received.add(ended.mailbox.takes());
    }

    Counters read() {
        long messagesSent = sent.sum();
        long bytesSent = bytes.sum();
        long messagesReceived = received.sum();
        long unread = 0;
        long unreadBytes = 0;
        long deepest = 0;
        for (ChareSet set : node.directory.sets()) {
            for (int slot = 0; slot < set.slots(); slot++) {
                LocalChare chare = set.chareInSlot(slot);
                if (chare != null && !chare.hasEnded()) {
                    int depth = chare.mailbox.depth();
                    messagesSent += chare.messagesSent;
                    bytesSent += chare.bytesSent;
                    messagesReceived += chare.mailbox.takes();
                    unread += depth;
                    unreadBytes += chare.mailbox.unreadBytes();
                    deepest = Math.max(deepest, depth);
                }
            }
        }
        return new NodeCounters(
                messagesSent,
                bytesSent,
                messagesReceived,
                unread,
                unreadBytes,
                deepest,
                node.post.dropped(),
                node.peers.framesResent());
    }
}
