package io.tempo.internal.codec.serializer;

import com.esotericsoftware.kryo.Kryo;
import com.esotericsoftware.kryo.Serializer;
import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import io.tempo.internal.codec.value.ClassFields;
import java.lang.reflect.Array;
import org.jspecify.annotations.Nullable;

/**
 * Copies an array of objects. If the element class is final, the elements are written without their class. A program
 * may add or remove {@code final} between a checkpoint and a resume, so an array of one of the program's classes
 * records which of the two forms it has.
 */
public final class ObjectArraySerializer extends Serializer<@Nullable Object[]> {
    /** Says that the form follows. Any other array starts with its length plus one. */
    private static final int STATES_FORM = 0;

    private final Class<?> element;
    private final Class<?> innermost;
    private final boolean mayChangeForm;

    public ObjectArraySerializer(Class<?> type) {
        element = type.getComponentType();
        Class<?> inner = element;
        while (inner.isArray()) {
            inner = inner.getComponentType();
        }
        innermost = inner;
        mayChangeForm = !ClassFields.isJdkClass(inner) && !inner.isInterface();
    }

    @Override
    public void write(Kryo kryo, Output output, @Nullable Object[] array) {
        boolean isUniform = kryo.isFinal(element);
        if (mayChangeForm) {
            output.writeVarInt(STATES_FORM, true);
            output.writeBoolean(isUniform);
        }
        output.writeVarInt(array.length + 1, true);
        Serializer<?> uniform = isUniform ? kryo.getSerializer(element) : null;
        for (Object each : array) {
            if (uniform != null) {
                kryo.writeObjectOrNull(output, each, uniform);
            } else {
                kryo.writeClassAndObject(output, each);
            }
        }
    }

    @Override
    public @Nullable Object[] read(Kryo kryo, Input input, Class<? extends @Nullable Object[]> type) {
        int first = input.readVarInt(true);
        boolean isUniform = first == STATES_FORM ? input.readBoolean() : kryo.isFinal(element);
        boolean isFormKnown = first == STATES_FORM || !mayChangeForm;
        int length = (first == STATES_FORM ? input.readVarInt(true) : first) - 1;
        @Nullable Object[] array = (Object[]) Array.newInstance(element, input.validateArrayLength(length));
        kryo.reference(array);
        for (int i = 0; i < length; i++) {
            if (!isFormKnown && input instanceof Lookahead stream) {
                Input ahead = stream.peek();
                // A null is the same in both forms.
                isFormKnown = ahead.getBuffer()[ahead.position()] != Kryo.NULL;
                isUniform = isFormKnown
                        ? SerializerContext.of(kryo).omitsElementClass(ahead, element, innermost)
                        : isUniform;
            }
            array[i] = isUniform ? kryo.readObjectOrNull(input, element) : kryo.readClassAndObject(input);
        }
        return array;
    }

    /** An input that can show its next bytes without moving on. */
    public interface Lookahead {
        Input peek();
    }
}
