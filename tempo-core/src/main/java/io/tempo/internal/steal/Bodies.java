package io.tempo.internal.steal;

import static java.util.Objects.requireNonNull;

import io.tempo.Chare;
import io.tempo.Computation;
import io.tempo.TempoException;
import io.tempo.internal.base.NodeContext;
import io.tempo.internal.codec.value.ClassFields;
import io.tempo.internal.codec.value.Immutables;
import java.lang.reflect.Field;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** Keeps the body of a fork as it was at the call, so that its result does not depend on when or where it begins. */
final class Bodies {
    private final NodeContext node;
    private final AtomicBoolean hasWarned = new AtomicBoolean();

    sealed interface Snapshot {
        default int bytes() {
            return this instanceof Encoded encoded ? encoded.code.length : 0;
        }

        default boolean mayTravel() {
            return !(this instanceof Local);
        }
    }

    /** A body that captures only immutable values. It is encoded only if it is stolen, as few are. */
    private record Immutable(Computation<Chare, ?> code) implements Snapshot {}

    /** A body that stays on this node, and shares what it captures with its caller. */
    private record Local(Computation<Chare, ?> code) implements Snapshot {}

    @SuppressWarnings("ArrayRecordComponent")
    record Encoded(byte[] code) implements Snapshot {}

    Bodies(NodeContext node) {
        this.node = node;
    }

    Snapshot snapshot(Computation<Chare, ?> body) {
        if (node.isAlone()) {
            return new Local(body);
        }
        if (isImmutable(body)) {
            return new Immutable(body);
        }
        Encoded copy = encode(body);
        return copy != null ? copy : new Local(body);
    }

    private boolean isImmutable(Object body) {
        int depth = node.settings().maxNestingDepth();
        // The class of a lambda is hidden, and has a final field for each value that it captures.
        if (!body.getClass().isHidden() || !ClassFields.of(body.getClass()).isOpen()) {
            return Immutables.isShareable(body, depth);
        }
        for (Field field : ClassFields.of(body.getClass()).fields()) {
            Object captured = field.getType().isPrimitive() ? null : ClassFields.get(field, body);
            if (captured != null && !Immutables.isShareable(captured, depth)) {
                return false;
            }
        }
        return true;
    }

    /** Returns the body in the form in which it travels, or null if it must stay on this node. */
    @Nullable
    Encoded forThief(Snapshot body) {
        return switch (body) {
            case Immutable immutable -> encode(immutable.code);
            case Encoded encoded -> encoded;
            case Local local -> null;
        };
    }

    private @Nullable Encoded encode(Computation<Chare, ?> body) {
        try {
            return new Encoded(node.codec().encode(body));
        } catch (TempoException cannotBeCopied) {
            if (!hasWarned.getAndSet(true)) {
                node.log()
                        .logWarning("A body of forkAnywhere runs on node " + node.index()
                                + ", since no other node can take it. " + cannotBeCopied.getMessage());
            }
            return null;
        }
    }

    /** Decoding runs the program's code, so call it on the fork's own thread. */
    @SuppressWarnings("unchecked") // It was encoded from one.
    Computation<Chare, ?> open(Snapshot body) {
        return switch (body) {
            case Immutable immutable -> immutable.code;
            case Local local -> local.code;
            case Encoded encoded ->
                (Computation<Chare, ?>) requireNonNull(node.codec().decode(encoded.code));
        };
    }
}
