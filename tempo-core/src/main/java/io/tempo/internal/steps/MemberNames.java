package io.tempo.internal.steps;

import static java.util.Objects.requireNonNull;

import io.tempo.Member;
import io.tempo.Tag;
import io.tempo.internal.address.ChareRef;
import io.tempo.internal.checkpoint.SavedMember;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/**
 * Keeps the names that the members on this node have registered for members of their own array. The names are part of
 * the array's state. So each is saved with the member that registered it, in the form of an unread message that no
 * program can receive.
 */
final class MemberNames {
    /**
     * Checkpoints hold this tag's name. The message's value is a list of the registered name and the member's proxy.
     */
    private static final Tag<List<Object>> REGISTERED = Tag.of("a registered name");

    private static final long CONTEXT = ChareRef.hidden(ChareRef.OWN_CONTEXT);

    /** By the index of the member that registered them. Only that member's thread changes its entry. */
    private final Map<Integer, Map<String, ChareRef>> names = new ConcurrentHashMap<>();

    void add(int registrar, String name, ChareRef named) {
        names.computeIfAbsent(registrar, unused -> new TreeMap<>()).put(name, named);
    }

    Stream<SavedMember.SavedMessage> save(ChareRef registrar) {
        return names.getOrDefault(registrar.index(), Map.of()).entrySet().stream()
                .map(name -> new SavedMember.SavedMessage(
                        CONTEXT, registrar, REGISTERED, List.of(name.getKey(), name.getValue())));
    }

    static boolean isName(SavedMember.SavedMessage message) {
        return message.context() == CONTEXT && message.tag().equals(REGISTERED);
    }

    /** Restores a name from a saved message. Returns false, and does nothing, if the message is an ordinary one. */
    boolean restore(int registrar, SavedMember.SavedMessage message) {
        if (!isName(message)) {
            return false;
        }
        List<?> nameAndMember = (List<?>) requireNonNull(message.value());
        add(registrar, (String) nameAndMember.getFirst(), (ChareRef) nameAndMember.getLast());
        return true;
    }

    /** Registers the names of a restored member again, and blocks until node 0 has them. */
    void registerAgain(Member self) {
        new TreeMap<>(names.getOrDefault(self.index(), Map.of())).forEach(self::register);
    }
}
