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
 * The names that the members on this node have registered for members of their own array. They belong to the array's
 * state, so they are saved with the member that registered them, as unread messages that no program can receive.
 */
final class MemberNames {
    /** Checkpoints hold this tag's name. The value is the name and then the member's proxy. */
    private static final Tag<List<Object>> REGISTERED = Tag.of("a registered name");

    private static final long CONTEXT = ChareRef.hidden(ChareRef.OWN_CONTEXT);

    /** By the registrar's index. Only that member's thread changes an entry. */
    private final Map<Integer, Map<String, ChareRef>> names = new ConcurrentHashMap<>();

    void add(int registrar, String name, ChareRef named) {
        names.computeIfAbsent(registrar, unused -> new TreeMap<>()).put(name, named);
    }

    Stream<SavedMember.SavedMessage> save(ChareRef registrar) {
        return names.getOrDefault(registrar.index(), Map.of()).entrySet().stream()
                .map(name -> new SavedMember.SavedMessage(
                        CONTEXT, registrar, REGISTERED, List.of(name.getKey(), name.getValue())));
    }

    /** Takes a name back from a checkpoint. Returns false instead if the message is a real one. */
    boolean restore(int registrar, SavedMember.SavedMessage message) {
        if (message.context() != CONTEXT || !message.tag().equals(REGISTERED)) {
            return false;
        }
        List<?> nameAndMember = (List<?>) requireNonNull(message.value());
        add(registrar, (String) nameAndMember.getFirst(), (ChareRef) nameAndMember.getLast());
        return true;
    }

    /** Blocks until node 0 has the names of a restored member again. */
    void registerAgain(Member self) {
        new TreeMap<>(names.getOrDefault(self.index(), Map.of())).forEach(self::register);
    }
}
