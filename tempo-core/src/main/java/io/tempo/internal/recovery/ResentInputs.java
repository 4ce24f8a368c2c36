package io.tempo.internal.recovery;

import io.tempo.Tag;
import io.tempo.Tempo;
import io.tempo.internal.address.ChareRef;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The messages from the main chare that a resumed array's members have still unread. A main chare that goes on from
 * {@link Tempo#firstStep} sends the inputs of those steps again, and the members must not get them twice. Only the main
 * chare uses it.
 */
public final class ResentInputs {
    /** By member: the fingerprints of its unread messages. */
    private final Map<Key, Deque<Long>> unread = new HashMap<>();

    /** An unread message from the main chare. */
    public record Unread(int member, long context, String tagName, long fingerprint) {}

    private record Key(int member, long context, String tagName) {}

    public ResentInputs(List<Unread> messages) {
        for (Unread message : messages) {
            unread.computeIfAbsent(new Key(message.member, message.context, message.tagName), key -> new ArrayDeque<>())
                    .add(message.fingerprint);
        }
    }

    public boolean isEmpty() {
        return unread.isEmpty();
    }

    /** Tells whether the member has this message already. After one that it has not, all with that name are new. */
    public boolean isRepeat(ChareRef member, Tag<?> tag, long fingerprint) {
        Key key = new Key(member.index(), member.context(), tag.name());
        Deque<Long> fingerprints = unread.get(key);
        boolean isRepeat = fingerprints != null && fingerprints.remove(Long.valueOf(fingerprint));
        if (fingerprints != null && (!isRepeat || fingerprints.isEmpty())) {
            unread.remove(key);
        }
        return isRepeat;
    }
}
