package io.tempo.internal.keyed;

import static java.util.Objects.requireNonNull;

import io.tempo.Tag;
import io.tempo.internal.address.ChareRef;
import io.tempo.internal.address.CollectionRef;
import io.tempo.internal.address.Id;
import io.tempo.internal.address.Key;
import io.tempo.internal.base.NodeContext;
import io.tempo.internal.chare.LocalChare;
import io.tempo.internal.element.Call;
import io.tempo.internal.element.Values;
import io.tempo.internal.messaging.DirectRouter;
import io.tempo.internal.messaging.Router;
import org.jspecify.annotations.Nullable;

/** Routes the tagged messages for elements as their calls go, and leaves all other messages to the router that it wraps. */
public final class ElementRouter implements Router {
    private final KeyedArrays arrays;
    private final NodeContext node;
    private final Senders senders;
    private final DirectRouter direct;
    private final Router others;

    public ElementRouter(KeyedArrays arrays, DirectRouter direct, Router others) {
        this.arrays = arrays;
        this.node = arrays.services.node();
        this.senders = new Senders(arrays);
        this.direct = direct;
        this.others = others;
    }

    @Override
    public void send(
            LocalChare sender,
            ChareRef source,
            ChareRef target,
            Tag<?> tag,
            @Nullable Object value,
            boolean isGivenUp) {
        if (target.id().kind() == Id.Kind.ELEMENT) {
            sendToElement(sender, source, target, requireNonNull(tag, "tag"), value, isGivenUp);
        } else {
            others.send(sender, source, target, tag, value, isGivenUp);
        }
    }

    private void sendToElement(
            LocalChare sender,
            ChareRef source,
            ChareRef target,
            Tag<?> tag,
            @Nullable Object value,
            boolean isGivenUp) {
        KeyedArray array = arrays.find(target.id().keyedArray());
        if (array == null) {
            return;
        }
        senders.announceIfRepeatable(array);
        Key key = Key.of(target);
        int home = array.ranges().homeOf(key.position());
        Values copy = isGivenUp && home == node.index() ? Values.ofSnapshot(value) : copy(value, home == node.index());
        senders.awaitRoom(array, home, copy.bytes());
        sender.countSent(1, copy.bytes());
        if (node.recorder() != null) {
            node.recorder().sent(source, target, tag, copy.bytes());
        }
        array.post(key, new Call.TaggedMessage(source, tag, copy));
    }

    private Values copy(@Nullable Object value, boolean isLocal) {
        return Values.of(new @Nullable Object[] {Router.plain(value)}, node.codec(), isLocal, false);
    }

    @Override
    public void sendAll(
            LocalChare sender,
            ChareRef source,
            CollectionRef target,
            long context,
            Tag<?> tag,
            @Nullable Object value) {
        others.sendAll(sender, source, target, context, tag, value);
    }

    @Override
    public Prepared prepare(LocalChare sender, ChareRef source, ChareRef target, Tag<?> tag, @Nullable Object value) {
        if (target.id().kind() != Id.Kind.ELEMENT) {
            return others.prepare(sender, source, target, tag, value);
        }
        arrays.ifLive(target.id().keyedArray(), senders::announceIfRepeatable);
        Key key = Key.of(target);
        Values copy = copy(value, false);
        Call message = new Call.TaggedMessage(source, requireNonNull(tag, "tag"), copy);
        return direct.prepared(
                source,
                target,
                tag,
                copy.bytes(),
                () -> arrays.ifLive(target.id().keyedArray(), array -> array.post(key, message)));
    }
}
