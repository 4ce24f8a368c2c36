package io.tempo.internal.recovery;

import static java.util.Objects.requireNonNull;

import io.tempo.Tag;
import io.tempo.internal.address.ChareRef;
import io.tempo.internal.address.CollectionRef;
import io.tempo.internal.address.Id;
import io.tempo.internal.address.RankMap;
import io.tempo.internal.chare.EndNotification;
import io.tempo.internal.chare.LocalChare;
import io.tempo.internal.mailbox.Envelope;
import io.tempo.internal.messaging.EncodedMessage;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;

/**
 * Recognises messages from outside that a resumed array already has. A sender may have run ahead of the array in the
 * earlier job, so that the checkpoint holds its messages as unread. If the sender goes on from {@link Tempo#firstStep},
 * it sends those messages again, and they must not arrive twice.
 */
public final class ResentInputs {
    private final int node;

    // Guarded by this.
    private final Map<Key, Deque<Long>> fingerprints = new HashMap<>();
    private final Map<ChareRef, Outputs> outputsByReceiver = new HashMap<>();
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

    /** The outputs that have been delivered to one chare. */
    private static final class Outputs {
        /**
         * The array and the children that sent them. The set is weak, since every step may start new children. An
         * unread output holds its sender's id, so an entry vanishes only after an output has been taken, and that
         * already settles {@link #isAnyTaken}.
         */
        private final Set<Id> sources = Collections.newSetFromMap(new WeakHashMap<>(2));

        private long count;

        void add(Id source) {
            sources.add(source);
            count++;
        }

        boolean isAnyTaken(LocalChare receiver) {
            return receiver.mailbox.unreadMessages(Integer.MAX_VALUE).stream()
                            .filter(this::isOutput)
                            .count()
                    < count;
        }

        /** The message of a watch names the watched chare as its source, but that chare has not sent it. */
        private boolean isOutput(Envelope envelope) {
            return !(envelope.payload() instanceof EndNotification)
                    && sources.contains(((ChareRef) envelope.source()).id());
        }
    }

    ResentInputs(int node, List<Unread> messages) {
        this.node = node;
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

    /** Counts an output for each of its receivers on this node. */
    synchronized void noteOutput(EncodedMessage output) {
        if (fingerprints.isEmpty()) {
            return;
        }
        switch (output.target()) {
            case ChareRef chare -> noteOutput(output, chare);
            case CollectionRef members -> {
                RankMap ranks = members.rankMap();
                for (int index : ranks.members(ranks.rankOfNode(node))) {
                    noteOutput(output, members.at(index));
                }
            }
        }
    }

    private void noteOutput(EncodedMessage output, ChareRef receiver) {
        outputsByReceiver
                .computeIfAbsent(receiver.inContext(ChareRef.OWN_CONTEXT), unused -> new Outputs())
                .add(output.source().id());
    }

    /**
     * Tells whether the calling chare may still be repeating messages of the earlier job. Those messages cannot depend
     * on a step after the checkpoint. So once the chare has received a message from the resumed array, all that it
     * sends is new. Every output that has been counted must have been delivered.
     */
    synchronized boolean mayRepeat(LocalChare chare) {
        if (!isEnabled || fingerprints.isEmpty()) {
            return false;
        }
        Sender sender = senders.computeIfAbsent(chare.ref, unused -> new Sender());
        if (!sender.hasHeardFromArray && sender.takesAtLastCheck != chare.mailbox.takes()) {
            sender.takesAtLastCheck = chare.mailbox.takes();
            Outputs outputs = outputsByReceiver.get(chare.ref);
            sender.hasHeardFromArray = outputs != null && outputs.isAnyTaken(chare);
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
