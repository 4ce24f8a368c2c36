package io.tempo.internal.codec.serializer;

import com.esotericsoftware.kryo.KryoException;
import io.tempo.internal.codec.value.ClassFields;
import java.lang.reflect.Field;
import org.jspecify.annotations.Nullable;

/**
 * Says which part of a value cannot be copied, and why. While it propagates, the serializer of the enclosing object
 * adds the field that holds the part.
 */
public final class CopyException extends KryoException {
    private static final long serialVersionUID = 1;

    private final String part;
    private final String reason;
    private @Nullable String field;

    public CopyException(Class<?> part, String reason) {
        this.part = part.isHidden() ? "lambda of " + part.getNestHost().getTypeName() : part.getTypeName();
        this.reason = reason;
    }

    CopyException heldBy(Field holder) {
        if (field == null) {
            field = holder.getDeclaringClass().getSimpleName() + "." + holder.getName();
        }
        return this;
    }

    /**
     * Searches {@code owner} for the field that holds the part. Java's serialization does not say which field it is
     * writing.
     */
    @SuppressWarnings("ReferenceEquality")
    public CopyException heldBy(Object owner, Object held) {
        for (Field candidate : ClassFields.of(owner.getClass()).fields()) {
            if (!owner.getClass().isHidden()
                    && !ClassFields.isJdkClass(candidate.getDeclaringClass())
                    && candidate.trySetAccessible()
                    && ClassFields.get(candidate, owner) == held) {
                return heldBy(candidate);
            }
        }
        return this;
    }

    public String explain(Object value) {
        Class<?> type = value.getClass();
        String whole = type.isHidden() ? "a lambda of " + type.getNestHost().getTypeName() : "a " + type.getTypeName();
        String place = field != null
                ? ": its field " + field + " holds a " + part
                : whole.endsWith(" " + part) ? "" : ": it holds a " + part;
        return "Cannot copy " + whole + place + ". " + reason;
    }
}
