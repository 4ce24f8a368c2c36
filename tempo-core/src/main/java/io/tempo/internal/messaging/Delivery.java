package io.tempo.internal.messaging;

import static java.util.Objects.requireNonNull;

import io.tempo.Tag;
import io.tempo.internal.address.ChareRef;
import io.tempo.internal.address.CollectionRef;
import io.tempo.internal.address.Id;
import io.tempo.internal.address.LocalMembers;
import io.tempo.internal.address.Placement;
import io.tempo.internal.base.NodeContext;
import io.tempo.internal.bulk.IncomingArray;
import io.tempo.internal.chare.ChareSet;
import io.tempo.internal.chare.Directory;
import io.tempo.internal.chare.LocalChare;
import io.tempo.internal.cluster.Network;
import io.tempo.internal.cluster.PacketHandler;
import io.tempo.internal.cluster.PacketType;
import io.tempo.internal.codec.Codec;
import io.tempo.internal.link.Oversized;
import io.tempo.internal.mailbox.Envelope;
import io.tempo.internal.mailbox.Mailbox;
import io.tempo.internal.mailbox.PaddedInbox;
import java.util.Arrays;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Puts a message into a mailbox on this node, or onto the link to another. This second half of a send never waits. */
public final class Delivery {
    /** Passed in place of the sender's node when flow control need not check the mailbox. */
    static final int NO_CHECK = -1;

    /** Along a tree, every node gets the list of all members of a split. For a larger one, each gets its own directly. */
    private static final int LARGEST_RELAYED_SPLIT = 4096;

    private static final int MOST_COUNTERS = 4096;

    private final NodeContext node;
    private final Network network;
    private final Directory directory;
    private final FlowControl flowControl;
    private final MessagePackets packets;
    private final LongAdder dropped = new LongAdder();

    /**
     * By the low bits of a peer's index: about how many bytes have come from it since flow control last checked a mailbox. Two
     * peers that share a counter only make the checks less regular.
     */
    private final long[] bytesSinceCheck;

    /**
     * The receivers that one {@code sendAll} has on this node.
     *
     * @param count how many they are, for the counters. It may be an estimate if the message was relayed.
     * @param isRelayed whether {@code members} may also list members on other nodes
     */
    record Receivers(LocalMembers members, int count, long context, boolean isRelayed) {
        static Receivers of(CollectionRef target, int rank, long context) {
            return new Receivers(target.localMembers(rank), target.rankMap().count(rank), context, false);
        }

        /** Returns their indices, or null for all members of the set. */
        int @Nullable [] indicesIn(ChareSet set) {
            int[] indices = members.indices();
            if (indices == null || !isRelayed) {
                return indices;
            }
            Placement placement = requireNonNull(set.collection).placement();
            return Arrays.stream(indices)
                    .filter(index -> placement.nodeOf(index) == set.node.index())
                    .toArray();
        }
    }

    public Delivery(NodeContext node, Network network, Directory directory, FlowControl flowControl) {
        this.node = node;
        this.network = network;
        this.directory = directory;
        this.flowControl = flowControl;
        this.packets = new MessagePackets(node.job(), node.mostNodes());
        this.bytesSinceCheck = new long[Integer.highestOneBit(2 * Math.min(node.mostNodes(), MOST_COUNTERS) - 1)];
        PacketHandler handler = new MessageHandler();
        network.onPacket(PacketType.MESSAGE, handler);
        network.onPacket(PacketType.MESSAGE_TO_ALL, handler);
    }

    MessagePackets packets() {
        return packets;
    }

    /**
     * Passes a message on to its receivers on all nodes. With {@code checksMailbox}, flow control checks the mailboxes
     * of those on this node.
     */
    public void forward(EncodedMessage message, boolean checksMailbox) {
        int checkFor = checksMailbox ? node.index() : NO_CHECK;
        if (message.target() instanceof CollectionRef members && isRelayed(members)) {
            network.multicast(
                    members.rankMap().nodes(),
                    packets.toAllHosts(message.source(), members, message.context(), message.tag(), message.value()));
            if (members.rankMap().rankOfNode(node.index()) >= 0) {
                deliverHere(message, checkFor);
            }
        } else if (message.target() instanceof CollectionRef members) {
            for (int rank = 0; rank < members.rankMap().ranks(); rank++) {
                int host = members.rankMap().node(rank);
                if (host == node.index()) {
                    deliverHere(message, checkFor);
                } else {
                    network.send(
                            host,
                            packets.toAll(
                                    message.source(),
                                    members,
                                    message.context(),
                                    rank,
                                    message.tag(),
                                    message.value()));
                }
            }
        } else if (message.target() instanceof ChareRef chare && chare.node() != node.index()) {
            network.send(chare.node(), packets.toOne(message.source(), chare, message.tag(), message.value()));
        } else {
            deliverHere(message, checkFor);
        }
    }

    /** Tells whether a message to all of these members goes along a tree. */
    boolean isRelayed(CollectionRef members) {
        return network.relaysTo(members.rankMap().nodes())
                && !(members.isSplit() && members.size() > LARGEST_RELAYED_SPLIT);
    }

    /**
     * Delivers a message from {@code peer}, which may be this node, to those of its receivers that are on this node.
     */
    public void deliverFrom(int peer, EncodedMessage message) {
        deliverHere(message, countFrom(peer, Envelope.OVERHEAD_BYTES + message.value().length));
    }

    private void deliverHere(EncodedMessage message, int checkFor) {
        Object packed = node.codec().wrap(message.value());
        switch (message.target()) {
            case ChareRef chare ->
                deliver(
                        chare.id(),
                        chare.index(),
                        new Envelope(
                                message.context(), message.source(), message.tag(), packed, message.value().length),
                        checkFor);
            case CollectionRef members ->
                deliverToAll(
                        Receivers.of(members, members.rankMap().rankOfNode(node.index()), message.context()),
                        message.source(),
                        message.tag(),
                        packed,
                        checkFor);
        }
    }

    /** Counts bytes from a peer. Returns that peer if a mailbox check is due, and otherwise {@link #NO_CHECK}. */
    private int countFrom(int peer, int bytes) {
        int counter = peer & (bytesSinceCheck.length - 1);
        bytesSinceCheck[counter] += bytes;
        if (bytesSinceCheck[counter] < LocalChare.BYTES_PER_MAILBOX_CHECK) {
            return NO_CHECK;
        }
        bytesSinceCheck[counter] = 0;
        return peer;
    }

    /**
     * {@code checkFor} is the sender's node if flow control should check the mailbox, and otherwise {@link #NO_CHECK}.
     */
    void deliver(Id target, int index, Envelope envelope, int checkFor) {
        ChareSet found = directory.find(target);
        PaddedInbox inbox = found == null || checkFor != NO_CHECK ? null : found.inbox(index);
        if (inbox != null) {
            if (!inbox.deliver(envelope)) {
                dropped.increment();
            }
        } else if (found != null) {
            deliver(found.chare(index), envelope, checkFor);
        } else if (!directory.ifLive(target, set -> deliver(set.chare(index), envelope, NO_CHECK))) {
            dropped.increment();
        }
    }

    void deliverToAll(Receivers receivers, ChareRef source, Tag<?> tag, @Nullable Object packed, int checkFor) {
        Consumer<ChareSet> toEach = set -> {
            int[] indices = receivers.indicesIn(set);
            int count = indices == null ? set.slots() : indices.length;
            // The members share one snapshot of the value, so each mailbox counts only a share of its size.
            int bytesEach = Codec.bytesOf(packed) / Math.max(1, count);
            for (int slot = 0; slot < count; slot++) {
                LocalChare receiver = indices == null ? set.chareInSlot(slot) : set.chare(indices[slot]);
                deliver(receiver, new Envelope(receivers.context, source, tag, packed, bytesEach), checkFor);
            }
        };
        if (!directory.ifLive(receivers.members.id(), toEach)) {
            dropped.add(receivers.count);
        }
    }

    private void deliver(@Nullable LocalChare receiver, Envelope envelope, int checkFor) {
        if (receiver == null || !receiver.mailbox.deliver(envelope)) {
            dropped.increment();
        } else if (checkFor != NO_CHECK) {
            flowControl.checkMailbox(receiver, checkFor);
        }
    }

    /** Returns the mailbox of a chare on this node if that chare has posted an array, and otherwise null. */
    @Nullable
    Mailbox mailboxWithPost(Id target, int index) {
        ChareSet set = directory.find(target);
        LocalChare receiver = set == null ? null : set.chare(index);
        return receiver != null && receiver.mailbox.hasPost() ? receiver.mailbox : null;
    }

    /** Returns the bytes that one value for several members takes in their mailboxes. */
    static int bytesToAll(@Nullable Object packed, int members) {
        return Math.clamp(Codec.bytesOf(packed) + (long) members * Envelope.OVERHEAD_BYTES, 0, Integer.MAX_VALUE);
    }

    /** Returns the number of messages that came to this node for a chare that had ended. */
    long dropped() {
        return dropped.sum();
    }

    private final class MessageHandler implements PacketHandler {
        @Override
        public void offer(byte[][] parts, IncomingArray array) {
            MessagePackets.Header header = packets.readHeader(parts);
            Mailbox mailbox = mailboxWithPost(header.target(), header.indexOrCount());
            if (mailbox != null) {
                mailbox.offer(new Envelope(header.context(), header.source(), header.tagOf(parts), null), array);
            }
        }

        @Override
        public void handle(int peer, byte[][] parts, @Nullable Object array) {
            if (IncomingArray.IN_PLACE.equals(array)) {
                return;
            }
            MessagePackets.Header header = packets.readHeader(parts);
            Tag<?> tag = header.tagOf(parts);
            Object value = array != null ? array : node.codec().wrap(parts[MessagePackets.VALUE]);
            if (PacketType.MESSAGE.isTypeOf(parts)) {
                int bytes = array != null ? Codec.bytesOf(array) : parts[MessagePackets.VALUE].length;
                Envelope envelope = new Envelope(header.context(), header.source(), tag, value, bytes).markRecyclable();
                deliver(header.target(), header.indexOrCount(), envelope, countFrom(peer, envelope.bytes()));
            } else {
                Receivers receivers = new Receivers(
                        new LocalMembers(header.target(), MessagePackets.readIndices(parts)),
                        header.countOn(node.index()),
                        header.context(),
                        header.hosts() > 1);
                deliverToAll(
                        receivers, header.source(), tag, value, countFrom(peer, bytesToAll(value, receivers.count)));
            }
        }

        /** Delivers the {@link Oversized} in place of the value, so that the receive throws. */
        @Override
        public boolean handleOversized(byte[][] parts, Oversized packet) {
            if (!MessagePackets.namesReceivers(parts)) {
                return false;
            }
            handle(packet.sender(), parts, packet);
            return true;
        }
    }
}
