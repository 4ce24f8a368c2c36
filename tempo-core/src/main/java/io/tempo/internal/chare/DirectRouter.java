package io.tempo.internal.chare;

import static java.util.Objects.requireNonNull;

import io.tempo.Tag;
import io.tempo.internal.address.ChareRef;
import io.tempo.internal.address.CollectionRef;
import io.tempo.internal.address.Id;
import io.tempo.internal.address.LocalMembers;
import io.tempo.internal.address.RankMap;
import io.tempo.internal.codec.Codec;
import io.tempo.internal.mailbox.Envelope;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Takes a message from its sender to a mailbox here, or to the link that leads there. */
final class DirectRouter implements Router {
    private static final int NO_LOOK = -1;

    /** From this size on, an array goes to another node with no encoded copy at either end. */
    private static final int LONG_ARRAY_BYTES = 4 << 10;

    private final Node node;
    private final LongAdder dropped = new LongAdder();

    /** By peer: about how many bytes have come since {@link FlowControl} last looked. */
    private final long[] bytesSinceLook;

    DirectRouter(Node node, int nodes) {
        this.node = node;
        this.bytesSinceLook = new long[nodes];
    }

    @Override
    public void send(
            LocalChare sender,
            ChareRef source,
            ChareRef target,
            Tag<?> tag,
            @Nullable Object value,
            boolean isGivenUp) {
        requireNonNull(tag, "tag");
        // Wait before copying, so that a thousand held-back senders do not each hold a copy.
        node.pressure.awaitReceiver(sender, target);
        if (target.node() == node.index) {
            Object packed = isGivenUp ? value : node.codec.pack(value);
            Envelope envelope = new Envelope(target.context(), source, tag, packed, Codec.bytesOf(packed));
            node.pressure.checkRoom(sender, node.index, envelope.bytes());
            sender.countSent(1, envelope.bytes() - Envelope.OVERHEAD_BYTES);
            if (node.recorder != null) {
                node.recorder.sent(source, target, tag, Codec.sizeOf(packed));
            }
            deliver(target.id(), target.index(), envelope, sender.takeLook() ? node.index : NO_LOOK);
        } else if (node.codec.arrayBytes(value) >= LONG_ARRAY_BYTES) {
            awaitLink(sender, target.node());
            account(sender, source, target, tag, Codec.bytesOf(value));
            node.peers.sendWithArray(target.node(), Packets.messageHeader(source, target, tag), requireNonNull(value));
        } else {
            node.peers.send(
                    target.node(), Packets.message(source, target, tag, encode(sender, source, target, tag, value)));
        }
    }

    /** Does all of a send that can wait or throw. The caller passes the result to {@link #forward}. */
    EncodedMessage admit(LocalChare sender, ChareRef source, ChareRef target, Tag<?> tag, @Nullable Object value) {
        requireNonNull(tag, "tag");
        node.pressure.awaitReceiver(sender, target);
        return EncodedMessage.to(target, source, tag, encode(sender, source, target, tag, value));
    }

    private byte[] encode(LocalChare sender, ChareRef source, ChareRef target, Tag<?> tag, @Nullable Object value) {
        awaitLink(sender, target.node());
        byte[] encoded = node.codec.encode(value);
        account(sender, source, target, tag, encoded.length);
        return encoded;
    }

    private void account(LocalChare sender, ChareRef source, ChareRef target, Tag<?> tag, int bytes) {
        node.pressure.checkRoom(sender, target.node(), bytes);
        sender.countSent(1, bytes);
        if (node.recorder != null) {
            node.recorder.sent(source, target, tag, bytes);
        }
    }

    private void awaitLink(LocalChare sender, int host) {
        if (host != node.index) {
            node.peers.awaitRoom(sender, host);
        }
    }

    @Override
    public void sendAll(
            LocalChare sender,
            ChareRef source,
            CollectionRef target,
            long context,
            Tag<?> tag,
            @Nullable Object value) {
        RankMap rankMap = target.rankMap();
        if (rankMap.ranks() > 1 || rankMap.node(0) != node.index) {
            forward(admitAll(sender, source, target, context, tag, value), sender.takeLook());
            return;
        }
        requireNonNull(tag, "tag");
        node.pressure.awaitReceivers(sender, target);
        Object packed = node.codec.packForMany(value);
        accountAll(sender, source, target, context, tag, packed);
        deliverToAll(Fan.of(target, 0, context), source, tag, packed, sender.takeLook() ? node.index : NO_LOOK);
    }

    /** As {@link #admit}, for {@code sendAll}. */
    EncodedMessage admitAll(
            LocalChare sender,
            ChareRef source,
            CollectionRef target,
            long context,
            Tag<?> tag,
            @Nullable Object value) {
        requireNonNull(tag, "tag");
        node.pressure.awaitReceivers(sender, target);
        for (int host : target.rankMap().nodes()) {
            awaitLink(sender, host);
        }
        byte[] encoded = node.codec.encode(value);
        accountAll(sender, source, target, context, tag, node.codec.wrap(encoded));
        return new EncodedMessage(source, target, context, tag, encoded);
    }

    private void accountAll(
            LocalChare sender,
            ChareRef source,
            CollectionRef target,
            long context,
            Tag<?> tag,
            @Nullable Object packed) {
        RankMap rankMap = target.rankMap();
        for (int rank = 0; rank < rankMap.ranks(); rank++) {
            node.pressure.checkRoom(sender, rankMap.node(rank), bytesToAll(packed, rankMap.count(rank)));
        }
        sender.countSent(target.size(), Codec.bytesOf(packed));
        for (int index = 0; node.recorder != null && index < target.size(); index++) {
            node.recorder.sent(source, target.at(index).inContext(context), tag, Codec.sizeOf(packed));
        }
    }

    /** Sends a message without waiting. {@code checksMailbox} has flow control look at its receivers on this node. */
    void forward(EncodedMessage message, boolean checksMailbox) {
        int lookFor = checksMailbox ? node.index : NO_LOOK;
        if (message.target() instanceof CollectionRef members) {
            for (int rank = 0; rank < members.rankMap().ranks(); rank++) {
                int host = members.rankMap().node(rank);
                if (host == node.index) {
                    deliverHere(message, lookFor);
                } else {
                    node.peers.send(
                            host,
                            Packets.messageToAll(
                                    message.source(),
                                    members,
                                    message.context(),
                                    rank,
                                    message.tag(),
                                    message.value()));
                }
            }
        } else if (message.target() instanceof ChareRef chare && chare.node() != node.index) {
            node.peers.send(chare.node(), Packets.message(message.source(), chare, message.tag(), message.value()));
        } else {
            deliverHere(message, lookFor);
        }
    }

    /** Delivers a message from {@code peer}, which may be this node, to those of its receivers that are here. */
    void arrive(int peer, EncodedMessage message) {
        deliverHere(message, lookFor(peer, Envelope.OVERHEAD_BYTES + message.value().length));
    }

    private void deliverHere(EncodedMessage message, int lookFor) {
        Object packed = node.codec.wrap(message.value());
        switch (message.target()) {
            case ChareRef chare ->
                deliver(
                        chare.id(),
                        chare.index(),
                        new Envelope(
                                message.context(), message.source(), message.tag(), packed, message.value().length),
                        lookFor);
            case CollectionRef members ->
                deliverToAll(
                        Fan.of(members, members.rankMap().rankOfNode(node.index), message.context()),
                        message.source(),
                        message.tag(),
                        packed,
                        lookFor);
        }
    }

    @Override
    public Prepared prepare(LocalChare sender, ChareRef source, ChareRef target, Tag<?> tag, @Nullable Object value) {
        requireNonNull(tag, "tag");
        if (target.node() != node.index) {
            EncodedMessage message = EncodedMessage.to(target, source, tag, node.codec.encode(value));
            return prepared(source, target, tag, message.value().length, () -> forward(message, false));
        }
        Object packed = node.codec.packForMany(value);
        int bytes = Codec.bytesOf(packed);
        return prepared(
                source,
                target,
                tag,
                Codec.sizeOf(packed),
                () -> deliver(
                        target.id(),
                        target.index(),
                        new Envelope(target.context(), source, tag, packed, bytes),
                        NO_LOOK));
    }

    /** Adds to a timer's send what every send has: a record in the trace, and the limit of the receiver's node. */
    Prepared prepared(ChareRef source, ChareRef target, Tag<?> tag, long bytes, Runnable send) {
        Runnable recorded = () -> {
            if (node.recorder != null) {
                node.recorder.sent(source, target, tag, bytes);
            }
            send.run();
        };
        return new Prepared(recorded, () -> node.pressure.hasRoom(target.node(), bytes));
    }

    private static int bytesToAll(@Nullable Object packed, int members) {
        return Math.clamp(Codec.bytesOf(packed) + (long) members * Envelope.OVERHEAD_BYTES, 0, Integer.MAX_VALUE);
    }

    /** The {@code members} receivers that one {@code sendAll} has on this node. */
    record Fan(LocalMembers localMembers, int members, long context) {
        static Fan of(CollectionRef target, int rank, long context) {
            return new Fan(target.localMembers(rank), target.rankMap().count(rank), context);
        }
    }

    void arrive(int peer, Id target, int index, Envelope envelope) {
        deliver(target, index, envelope, lookFor(peer, envelope.bytes()));
    }

    void arrive(int peer, Fan fan, ChareRef source, Tag<?> tag, Object packed) {
        deliverToAll(fan, source, tag, packed, lookFor(peer, bytesToAll(packed, fan.members)));
    }

    private int lookFor(int peer, int bytes) {
        bytesSinceLook[peer] += bytes;
        if (bytesSinceLook[peer] < FlowControl.BYTES_PER_LOOK) {
            return NO_LOOK;
        }
        bytesSinceLook[peer] = 0;
        return peer;
    }

    /** {@code lookFor} is the sender's node if it is time to look at the pressure, and else {@link #NO_LOOK}. */
    private void deliver(Id target, int index, Envelope envelope, int lookFor) {
        ChareSet found = node.directory.find(target);
        if (found != null) {
            deliver(found.chare(index), envelope, lookFor);
        } else if (!node.directory.ifLive(target, set -> deliver(set.chare(index), envelope, NO_LOOK))) {
            dropped.increment();
        }
    }

    private void deliverToAll(Fan fan, ChareRef source, Tag<?> tag, @Nullable Object packed, int lookFor) {
        int[] indices = fan.localMembers.indices();
        // The members share one snapshot.
        int bytesEach = Codec.bytesOf(packed) / fan.members;
        Consumer<ChareSet> fanOut = set -> {
            for (int slot = 0; slot < fan.members; slot++) {
                LocalChare receiver = indices == null ? set.chareInSlot(slot) : set.chare(indices[slot]);
                deliver(receiver, new Envelope(fan.context, source, tag, packed, bytesEach), lookFor);
            }
        };
        if (!node.directory.ifLive(fan.localMembers.id(), fanOut)) {
            dropped.add(fan.members);
        }
    }

    private void deliver(@Nullable LocalChare receiver, Envelope envelope, int lookFor) {
        if (receiver == null || !receiver.mailbox.deliver(envelope)) {
            dropped.increment();
        } else if (lookFor != NO_LOOK) {
            node.pressure.look(receiver, lookFor);
        }
    }

    /** Counts the messages that came to this node for a chare that had ended. */
    long dropped() {
        return dropped.sum();
    }
}
