package io.tempo.internal.messaging;

import io.tempo.Counters;
import io.tempo.internal.chare.ChareSet;
import io.tempo.internal.chare.Directory;
import io.tempo.internal.chare.LocalChare;
import io.tempo.internal.chare.MessageTotals;
import io.tempo.internal.cluster.Network;
import io.tempo.internal.cluster.Request;
import io.tempo.internal.cluster.Rpc;
import io.tempo.internal.sync.Signal;

/**
 * Adds up a node's counters. Each chare keeps its own, so that counting a send writes nothing that other cores share.
 */
public final class Metrics {
    private final Network network;
    private final Rpc rpc;
    private final Directory directory;
    private final MessageTotals totals;
    private final Delivery delivery;

    /** Checkpoints can hold this record, so its components must not change. */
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

    private record Read() implements Request<Counters> {
        @Override
        public Counters answerOfLostNode() {
            return new NodeCounters(0, 0, 0, 0, 0, 0, 0, 0);
        }
    }

    public Metrics(Network network, Rpc rpc, Directory directory, MessageTotals totals, Delivery delivery) {
        this.network = network;
        this.rpc = rpc;
        this.directory = directory;
        this.totals = totals;
        this.delivery = delivery;
        rpc.onRequest(Read.class, request -> Signal.fired(read()));
    }

    /** Asks a node for its counters. Those of a lost node are all zero. */
    public Signal<Counters> readOn(int host) {
        return rpc.ask(host, new Read());
    }

    public long dropped() {
        return delivery.dropped();
    }

    public long framesResent() {
        return network.framesResent();
    }

    public Counters read() {
        long messagesSent = totals.sent().sum();
        long bytesSent = totals.bytesSent().sum();
        long messagesReceived = totals.received().sum();
        long unread = 0;
        long unreadBytes = 0;
        long deepest = 0;
        for (ChareSet set : directory.sets()) {
            for (int slot = 0; slot < set.slots(); slot++) {
                LocalChare chare = set.chareInSlot(slot);
                if (chare != null && !chare.hasEnded()) {
                    int depth = chare.mailbox.depth();
                    messagesSent += chare.messagesSent();
                    bytesSent += chare.bytesSent();
                    messagesReceived += chare.mailbox.takes();
                    unread += depth;
                    unreadBytes += chare.mailbox.unreadBytes();
                    deepest = Math.max(deepest, depth);
                }
            }
        }
        return new NodeCounters(
                messagesSent, bytesSent, messagesReceived, unread, unreadBytes, deepest, dropped(), framesResent());
    }
}
