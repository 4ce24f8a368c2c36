package io.tempo.internal.chare;

import static java.util.Objects.requireNonNull;

import io.tempo.Tag;
import io.tempo.internal.address.ChareRef;
import io.tempo.internal.address.Cohort;
import io.tempo.internal.address.CollectionRef;
import io.tempo.internal.address.Id;
import io.tempo.internal.mailbox.Envelope;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Takes a message from its sender to a mailbox here, or to the link that leads there. */
final class Post {
    private final Node node;
    private final LongAdder dropped = new LongAdder();

    Post(Node node) {
        this.node = node;
    }

    void send(Cell sender, ChareRef source, ChareRef target, Tag<?> tag, @Nullable Object value, boolean isGivenUp) {
        requireNonNull(tag, "tag");
        if (target.node() == node.index) {
            Object packed = isGivenUp ? value : node.codec.pack(value);
            deliver(target.id(), target.index(), new Envelope(target.context(), source, tag, packed));
        } else {
            // Wait first, so that a thousand held-back senders do not each hold a copy.
            node.peers.awaitRoom(sender, target.node());
            node.peers.send(target.node(), Packets.message(source, target, tag, node.codec.encode(value)));
        }
    }

    void sendAll(Cell sender, ChareRef source, CollectionRef target, Tag<?> tag, @Nullable Object value) {
        requireNonNull(tag, "tag");
        int[] hosts = target.roster().nodes();
        if (hosts.length == 1 && hosts[0] == node.index) {
            deliverToAll(target.cohort(0), target.size(), target.context(), source, tag, node.codec.packForMany(value));
            return;
        }
        // All that can throw comes before the first delivery.
        for (int host : hosts) {
            if (host != node.index) {
                node.peers.awaitRoom(sender, host);
            }
        }
        byte[] encoded = node.codec.encode(value);
        for (int rank = 0; rank < hosts.length; rank++) {
            int members = target.roster().count(rank);
            if (hosts[rank] == node.index) {
                deliverToAll(target.cohort(rank), members, target.context(), source, tag, node.codec.wrap(encoded));
            } else {
                node.peers.send(hosts[rank], Packets.messageToAll(source, target, rank, tag, encoded));
            }
        }
    }

    void deliver(Id target, int index, Envelope envelope) {
        Branch found = node.directory.find(target);
        if (found != null) {
            deliver(found.cell(index), envelope);
        } else if (!node.directory.ifLive(target, branch -> deliver(branch.cell(index), envelope))) {
            dropped.increment();
        }
    }

    /** {@code members} says how many of the target's members are on this node. */
    void deliverToAll(Cohort target, int members, long context, ChareRef source, Tag<?> tag, @Nullable Object packed) {
        int[] indices = target.indices();
        Consumer<Branch> fanOut = branch -> {
            for (int slot = 0; slot < members; slot++) {
                deliver(
                        indices == null ? branch.cellInSlot(slot) : branch.cell(indices[slot]),
                        new Envelope(context, source, tag, packed));
            }
        };
        if (!node.directory.ifLive(target.id(), fanOut)) {
            dropped.add(members);
        }
    }

    private void deliver(@Nullable Cell receiver, Envelope envelope) {
        if (receiver == null || !receiver.mailbox.deliver(envelope)) {
            dropped.increment();
        }
    }

    /** Counts the messages that came to this node for a chare that had ended. */
    long dropped() {
        return dropped.sum();
    }
}
