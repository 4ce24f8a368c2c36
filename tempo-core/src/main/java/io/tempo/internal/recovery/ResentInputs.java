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
 * The messages from outside that the members of a resumed array have still unread. A sender may have run ahead of the array
 * in the earlier job. If it goes on from {@link Tempo#firstStep}, it sends those messages again, and they must not arrive twice.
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
        /** Once it has sent a new message, its later ones with the same receiver and tag name are new too. */
        final Set<Key> pastRepeats = new HashSet<>();

        boolean hasHeardFromArray;
        long takesAtLastLook;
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

    /** Nothing counts as a repeat before the program has asked for the first step, since it may have started over. */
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
     * Tells whether the calling chare may still be repeating itself. What it sent before the checkpoint cannot depend on a
     * step after it. So all that it sends is new once it has received a message from the resumed array.
     */
    public synchronized boolean mayRepeat(LocalChare chare) {
        if (!isEnabled || fingerprints.isEmpty()) {
            return false;
        }
        Sender sender = senders.computeIfAbsent(chare.ref, unused -> new Sender());
        if (!sender.hasHeardFromArray && sender.takesAtLastLook != chare.mailbox.takes()) {
            sender.takesAtLastLook = chare.mailbox.takes();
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
        Set<Key> pastRepeats = requireNonNull(senders.get(sender)).pastRepeats;
        if (unread == null || pastRepeats.contains(key)) {
            return false;
        }
        boolean isRepeat = unread.remove(Long.valueOf(fingerprint));
        if (!isRepeat) {
            pastRepeats.add(key);
        } else if (unread.isEmpty()) {
            fingerprints.remove(key);
        }
        return isRepeat;
    }
}
