package io.tempo.internal.recovery;

import static java.util.Objects.requireNonNull;

import io.tempo.Tag;
import io.tempo.internal.address.ChareRef;
import io.tempo.internal.address.Id;
import io.tempo.internal.chare.LocalChare;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Recognises messages from outside that a resumed array already has. A sender may have run ahead of the array in the
 * earlier job, so that the checkpoint holds its messages as unread. If the sender goes on from {@link Tempo#firstStep},
 * it sends those messages again, and they must not arrive twice.
 */
public final class ResentInputs {
    private final Id array;

    // Guarded by this.
    private final Map<Key, Deque<Long>> fingerprints = new HashMap<>();
    private final Map<Id, Long> outputsByReceiver = new HashMap<>();
    private final Map<ChareRef, Sender> senders = new HashMap<>();
    private boolean isEnabled;

    /** An unread message from outside the array. */
    public record Unread(int member, long context, String tagName, long fingerprint) {}

    private record Key(int member, long context, String tagName) {}

    private static final class Sender {
        /** The keys under which the sender has sent a new message. Its later messages with such a key are new too. */
        final Set<Key> keysWithNewMessage = new HashSet<>();

        boolean hasHeardFromArray;
        long takesAtLastCheck;
    }

    ResentInputs(Id array, List<Unread> messages) {
        this.array = array;
        for (Unread message : messages) {
            fingerprints
                    .computeIfAbsent(
                            new Key(message.member, message.context, message.tagName), key -> new ArrayDeque<>())
                    .add(message.fingerprint);
        }
    }

    /**
     * Starts to recognise repeats. Call it when the program asks for the first step: a program that has not asked may
     * have started over.
     */
    public synchronized void enable() {
        isEnabled = true;
    }

    /** Counts a message that the array has sent to a chare on this node, before that chare can take it. */
    synchronized void noteOutput(Id receiver) {
        if (!fingerprints.isEmpty()) {
            outputsByReceiver.merge(receiver, 1L, Long::sum);
        }
    }

    /**
     * Tells whether the calling chare may still be repeating messages of the earlier job. Those messages cannot depend
     * on a step after the checkpoint. So once the chare has received a message from the resumed array, all that it
     * sends is new.
     */
    public synchronized boolean mayRepeat(LocalChare chare) {
        if (!isEnabled || fingerprints.isEmpty()) {
            return false;
        }
        Sender sender = senders.computeIfAbsent(chare.ref, unused -> new Sender());
        if (!sender.hasHeardFromArray && sender.takesAtLastCheck != chare.mailbox.takes()) {
            sender.takesAtLastCheck = chare.mailbox.takes();
            long unread = chare.mailbox.unreadMessages(Integer.MAX_VALUE).stream()
                    .filter(envelope -> ((ChareRef) envelope.source()).id().equals(array))
                    .count();
            sender.hasHeardFromArray = outputsByReceiver.getOrDefault(chare.ref.id(), 0L) > unread;
        }
        return !sender.hasHeardFromArray;
    }

    /** Tells whether a member has this message already. Call it only if {@link #mayRepeat} was true for the sender. */
    public synchronized boolean isRepeat(ChareRef sender, ChareRef member, Tag<?> tag, long fingerprint) {
        Key key = new Key(member.index(), member.context(), tag.name());
        Deque<Long> unread = fingerprints.get(key);
        Set<Key> keysWithNewMessage = requireNonNull(senders.get(sender)).keysWithNewMessage;
        if (unread == null || keysWithNewMessage.contains(key)) {
            return false;
        }
        boolean isRepeat = unread.remove(Long.valueOf(fingerprint));
        if (!isRepeat) {
            keysWithNewMessage.add(key);
        } else if (unread.isEmpty()) {
            fingerprints.remove(key);
        }
        return isRepeat;
    }
}
