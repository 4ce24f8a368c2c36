package io.tempo.internal.recovery;

import static java.util.Objects.requireNonNull;

import io.tempo.internal.address.ChareRef;
import io.tempo.internal.address.Id;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Maps the old addresses of children to their current ones, for the children that have sent to this node. A rollback
 * replaces a child by a chare with a new address, and a reply to the old address must reach the new one.
 */
public final class ChildAddresses {
    private final Map<ChareRef, Child> byAddress = new ConcurrentHashMap<>();
    private final Map<Key, Child> byOrigin = new ConcurrentHashMap<>();

    private record Key(Id array, Origin origin) {}

    private record Child(Key key, AtomicReference<ChareRef> address) {}

    void note(Output output) {
        ChareRef sender = output.message().source().inContext(ChareRef.OWN_CONTEXT);
        Child child = byOrigin.computeIfAbsent(
                new Key(output.array(), output.origin()), key -> new Child(key, new AtomicReference<>(sender)));
        child.address.set(sender);
        byAddress.put(sender, child);
    }

    /** Returns the array that started a chare, or null if the chare is not a known child. */
    @Nullable
    public Id arrayOf(ChareRef chare) {
        Child child = byAddress.isEmpty() ? null : byAddress.get(chare.inContext(ChareRef.OWN_CONTEXT));
        return child == null ? null : child.key.array;
    }

    /** Returns the address of the chare's latest replacement, or the given address if it has not been replaced. */
    ChareRef latest(ChareRef chare) {
        Child child = byAddress.get(chare.inContext(ChareRef.OWN_CONTEXT));
        return child == null ? chare : requireNonNull(child.address.get()).inContext(chare.context());
    }

    /** Forgets the chares that an array started before a step. */
    void forgetBefore(Id array, long step) {
        Predicate<Child> isOld = child -> child.key.array.equals(array) && step > 0 && child.key.origin.step() < step;
        byAddress.values().removeIf(isOld);
        byOrigin.values().removeIf(isOld);
    }
}
