package io.tempo.internal.steps;

import io.tempo.internal.chare.EndNotification;
import io.tempo.internal.chare.LocalChare;
import io.tempo.internal.checkpoint.SavedMember;
import io.tempo.internal.codec.Codec;
import io.tempo.internal.mailbox.Envelope;
import java.util.List;

/** Turns a chare's unread messages into the form in which they are saved, and back. */
public final class UnreadCopies {
    private UnreadCopies() {}

    /** Returns them oldest first, and leaves them in the mailbox. The chare must not be receiving. */
    public static List<SavedMember.SavedMessage> of(LocalChare chare) {
        return chare.mailbox.unreadMessages(Integer.MAX_VALUE).stream()
                .map(envelope -> new SavedMember.SavedMessage(
                        envelope.context(),
                        envelope.source(),
                        envelope.tag(),
                        envelope.payload() instanceof EndNotification notification
                                ? notification.open(chare.node)
                                : chare.node.codec().unpack(envelope.payload())))
                .toList();
    }

    public static void deliver(SavedMember.SavedMessage message, LocalChare chare) {
        chare.mailbox.deliver(new Envelope(
                message.context(), message.source(), message.tag(), message.value(), Codec.bytesOf(message.value())));
    }
}
