package io.tempo.internal.messaging;

import static java.util.Objects.requireNonNull;

import io.tempo.PeerFailedException;
import io.tempo.Tag;
import io.tempo.internal.address.ChareRef;
import io.tempo.internal.address.CollectionRef;
import io.tempo.internal.address.RankMap;
import io.tempo.internal.base.NodeContext;
import io.tempo.internal.bulk.ArrayPool;
import io.tempo.internal.bulk.IncomingArray;
import io.tempo.internal.bulk.Region;
import io.tempo.internal.chare.LocalChare;
import io.tempo.internal.cluster.Network;
import io.tempo.internal.codec.Codec;
import io.tempo.internal.link.Oversized;
import io.tempo.internal.mailbox.Envelope;
import io.tempo.internal.mailbox.Mailbox;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;

/**
 * Sends a message straight to its receiver. It does the first half of a send, on the sender's thread: it waits for flow
 * control, and copies or encodes the value. {@link Delivery} does the rest.
 */
public final class DirectRouter implements Router {

    private final NodeContext node;
    private final Network network;
    private final FlowControl flowControl;
    private final Delivery delivery;

    public DirectRouter(NodeContext node, Network network, FlowControl flowControl, Delivery delivery) {
        this.node = node;
        this.network = network;
        this.flowControl = flowControl;
        this.delivery = delivery;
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
        flowControl.awaitReceiver(sender, target);
        boolean isLocal = target.node() == node.index();
        Region elements = isLocal && isGivenUp ? null : node.codec().longRegionOf(value);
        if (elements != null && isLocal) {
            sendLongHere(sender, source, target, tag, elements);
        } else if (elements != null) {
            sendLongAway(sender, source, target, tag, elements);
        } else if (isLocal) {
            Object packed = isGivenUp ? value : node.codec().pack(Router.plain(value));
            Envelope envelope = new Envelope(target.context(), source, tag, packed, Codec.bytesOf(packed));
            deliverHere(sender, source, target, isGivenUp ? envelope : envelope.markRecyclable());
        } else {
            byte[] encoded = encode(sender, source, target, tag, value);
            network.send(target.node(), delivery.packets().toOne(source, target, tag, encoded));
        }
    }

    private void deliverHere(LocalChare sender, ChareRef source, ChareRef target, Envelope envelope) {
        flowControl.checkRoom(sender, node.index(), envelope.bytes());
        sender.countSent(1, envelope.bytes() - Envelope.OVERHEAD_BYTES);
        if (node.recorder() != null) {
            node.recorder().sent(source, target, envelope.tag(), Codec.sizeOf(envelope.payload()));
        }
        delivery.deliver(
                target.id(), target.index(), envelope, sender.takeMailboxCheck() ? node.index() : Delivery.NO_CHECK);
    }

    /** Copies the elements straight into the receiver's array if it waits with one, and otherwise into a spare array. */
    private void sendLongHere(LocalChare sender, ChareRef source, ChareRef target, Tag<?> tag, Region elements) {
        int bytes = (int) elements.shape().bytes();
        ArrayPool arrays = node.codec().arrays();
        Mailbox waiting = delivery.mailboxWithPost(target.id(), target.index());
        IncomingArray array = waiting == null || !flowControl.hasRoom(node.index(), bytes)
                ? null
                : new IncomingArray(elements.shape(), arrays);
        Object copy;
        if (array != null && requireNonNull(waiting).offer(new Envelope(target.context(), source, tag, null), array)) {
            try {
                array.writeAll(elements);
                countSent(sender, source, target, tag, bytes);
                copy = array.finish();
            } finally {
                array.drop();
            }
            if (!IncomingArray.IN_PLACE.equals(copy)) {
                // The receiver has taken its array back meanwhile.
                Object payload = copy != null ? copy : new Oversized(node.index(), node.index(), bytes);
                delivery.deliver(
                        target.id(),
                        target.index(),
                        new Envelope(target.context(), source, tag, payload, bytes),
                        Delivery.NO_CHECK);
            }
        } else {
            copy = arrays.copyOf(elements);
            deliverHere(
                    sender, source, target, new Envelope(target.context(), source, tag, copy, bytes).markRecyclable());
        }
    }

    private void sendLongAway(LocalChare sender, ChareRef source, ChareRef target, Tag<?> tag, Region elements) {
        awaitLink(sender, target.node());
        account(sender, source, target, tag, (int) elements.shape().bytes());
        network.sendArray(target.node(), delivery.packets().withoutValue(source, target, tag), elements, () -> {
            try {
                awaitLink(sender, target.node());
            } catch (CancellationException | PeerFailedException cutShort) {
                // A send that has begun is completed, without waiting. The chare's next wait throws the same.
            }
        });
    }

    /**
     * Does every part of a send that can wait or throw. The caller then passes the result to {@link Delivery#forward}.
     */
    public EncodedMessage admit(
            LocalChare sender, ChareRef source, ChareRef target, Tag<?> tag, @Nullable Object value) {
        requireNonNull(tag, "tag");
        flowControl.awaitReceiver(sender, target);
        return EncodedMessage.to(target, source, tag, encode(sender, source, target, tag, value));
    }

    private byte[] encode(LocalChare sender, ChareRef source, ChareRef target, Tag<?> tag, @Nullable Object value) {
        awaitLink(sender, target.node());
        byte[] encoded = node.codec().encode(Router.plain(value));
        account(sender, source, target, tag, encoded.length);
        return encoded;
    }

    private void account(LocalChare sender, ChareRef source, ChareRef target, Tag<?> tag, int bytes) {
        flowControl.checkRoom(sender, target.node(), bytes);
        countSent(sender, source, target, tag, bytes);
    }

    private void countSent(LocalChare sender, ChareRef source, ChareRef target, Tag<?> tag, int bytes) {
        sender.countSent(1, bytes);
        sender.noteSendTo(target.id(), target.node());
        if (node.recorder() != null) {
            node.recorder().sent(source, target, tag, bytes);
        }
    }

    private void awaitLink(LocalChare sender, int host) {
        if (host != node.index()) {
            network.awaitRoom(sender, host);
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
        if (rankMap.ranks() > 1 || rankMap.node(0) != node.index()) {
            delivery.forward(admitAll(sender, source, target, context, tag, value), sender.takeMailboxCheck());
            return;
        }
        requireNonNull(tag, "tag");
        flowControl.awaitReceivers(sender, target);
        Object packed = node.codec().packForMany(value);
        accountAll(sender, source, target, context, tag, packed);
        delivery.deliverToAll(
                Delivery.Receivers.of(target, 0, context),
                source,
                tag,
                packed,
                sender.takeMailboxCheck() ? node.index() : Delivery.NO_CHECK);
    }

    /** As {@link #admit}, for {@code sendAll}. */
    public EncodedMessage admitAll(
            LocalChare sender,
            ChareRef source,
            CollectionRef target,
            long context,
            Tag<?> tag,
            @Nullable Object value) {
        requireNonNull(tag, "tag");
        flowControl.awaitReceivers(sender, target);
        if (delivery.isRelayed(target)) {
            network.awaitRoom(sender, target.rankMap().nodes());
        } else {
            for (int host : target.rankMap().nodes()) {
                awaitLink(sender, host);
            }
        }
        byte[] encoded = node.codec().encode(value);
        accountAll(sender, source, target, context, tag, node.codec().wrap(encoded));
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
            flowControl.checkRoom(sender, rankMap.node(rank), Delivery.bytesToAll(packed, rankMap.count(rank)));
            sender.noteSendTo(target.id(), rankMap.node(rank));
        }
        sender.countSent(target.size(), Codec.bytesOf(packed));
        for (int index = 0; node.recorder() != null && index < target.size(); index++) {
            node.recorder().sent(source, target.at(index).inContext(context), tag, Codec.sizeOf(packed));
        }
    }

    @Override
    public Prepared prepare(LocalChare sender, ChareRef source, ChareRef target, Tag<?> tag, @Nullable Object value) {
        requireNonNull(tag, "tag");
        if (target.node() != node.index()) {
            EncodedMessage message =
                    EncodedMessage.to(target, source, tag, node.codec().encode(value));
            return prepared(source, target, tag, message.value().length, () -> delivery.forward(message, false));
        }
        Object packed = node.codec().packForMany(value);
        int bytes = Codec.bytesOf(packed);
        return prepared(
                source,
                target,
                tag,
                Codec.sizeOf(packed),
                () -> delivery.deliver(
                        target.id(),
                        target.index(),
                        new Envelope(target.context(), source, tag, packed, bytes),
                        Delivery.NO_CHECK));
    }

    /** Wraps a timer's send, so that the trace records it and the limit of the receiver's node applies. */
    public Prepared prepared(ChareRef source, ChareRef target, Tag<?> tag, long bytes, Runnable send) {
        Runnable recorded = () -> {
            if (node.recorder() != null) {
                node.recorder().sent(source, target, tag, bytes);
            }
            send.run();
        };
        return new Prepared(
                Math.clamp(bytes + Envelope.OVERHEAD_BYTES, 0, Integer.MAX_VALUE),
                recorded,
                () -> flowControl.hasRoom(target.node(), bytes));
    }
}
