package io.tempo.internal.codec;

import static java.util.Objects.requireNonNull;

import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import io.tempo.TempoException;
import io.tempo.internal.codec.value.ClassFields;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Writes the key of an element as bytes that are equal exactly if the keys are the same. So nodes find and order elements
 * without running any code of the program. Checkpoints hold these bytes, so a change to them is a new format.
 */
public final class KeyCodec {
    private static final byte STRING = 0;
    private static final byte INT = 1;
    private static final byte LONG = 2;
    private static final byte SHORT = 3;
    private static final byte BYTE = 4;
    private static final byte CHAR = 5;
    private static final byte BOOLEAN = 6;
    private static final byte FLOAT = 7;
    private static final byte DOUBLE = 8;
    private static final byte ENUM = 9;
    private static final byte ID = 10;
    private static final byte RECORD = 11;
    private static final byte LIST = 12;

    private static final int MAX_DEPTH = 100;
    private static final int FIRST_BUFFER_BYTES = 64;

    private record RecordForm(List<Field> components, Constructor<?> constructor) {}

    private static final ClassValue<RecordForm> RECORDS = new ClassValue<>() {
        @Override
        protected RecordForm computeValue(Class<?> type) {
            if (!ClassFields.of(type).isOpen()) {
                throw new IllegalArgumentException("A " + type.getName()
                        + " cannot be a key, because its fields are closed to Tempo. Open its package.");
            }
            try {
                List<Field> fields = new ArrayList<>();
                for (RecordComponent component : type.getRecordComponents()) {
                    fields.add(type.getDeclaredField(component.getName()));
                    fields.getLast().setAccessible(true);
                }
                Constructor<?> constructor = type.getDeclaredConstructor(
                        fields.stream().map(Field::getType).toArray(Class<?>[]::new));
                constructor.setAccessible(true);
                return new RecordForm(fields, constructor);
            } catch (ReflectiveOperationException e) {
                throw new LinkageError(type + " lacks a part that every record has.", e);
            }
        }
    };

    static {
        GraphCodec.keepKryoSafe();
    }

    private KeyCodec() {}

    /** Throws {@link IllegalArgumentException} for a value that cannot be a key. */
    public static byte[] encode(Object key) {
        Output output = new Output(FIRST_BUFFER_BYTES, -1);
        write(requireNonNull(key, "key"), output, 0);
        return output.toBytes();
    }

    @SuppressWarnings("IfChainToSwitch") // A switch over types is slower, and every call by key comes here.
    private static void write(@Nullable Object part, Output output, int depth) {
        if (depth > MAX_DEPTH) {
            throw new IllegalArgumentException("A key cannot nest more than " + MAX_DEPTH + " records and lists.");
        }
        // The commonest keys come first, since the cases are tried in turn.
        if (part instanceof Long number) {
            begin(output, LONG).writeVarLong(number, false);
        } else if (part instanceof Integer number) {
            begin(output, INT).writeVarInt(number, false);
        } else if (part instanceof String text) {
            begin(output, STRING).writeString(text);
        } else if (part instanceof Record) {
            begin(output, RECORD).writeString(part.getClass().getName());
            List<Field> components = RECORDS.get(part.getClass()).components;
            output.writeVarInt(components.size(), true);
            for (Field component : components) {
                write(ClassFields.get(component, part), output, depth + 1);
            }
        } else if (part instanceof List<?> list) {
            begin(output, LIST).writeVarInt(list.size(), true);
            list.forEach(item -> write(item, output, depth + 1));
        } else {
            writeRare(part, output);
        }
    }

    private static void writeRare(@Nullable Object part, Output output) {
        switch (part) {
            case Short number -> begin(output, SHORT).writeShort(number);
            case Byte number -> begin(output, BYTE).writeByte(number);
            case Character letter -> begin(output, CHAR).writeChar(letter);
            case Boolean truth -> begin(output, BOOLEAN).writeBoolean(truth);
            case Float number -> begin(output, FLOAT).writeInt(Float.floatToIntBits(number));
            case Double number -> begin(output, DOUBLE).writeLong(Double.doubleToLongBits(number));
            case Enum<?> constant -> {
                begin(output, ENUM).writeString(constant.getDeclaringClass().getName());
                output.writeString(constant.name());
            }
            case UUID id -> {
                begin(output, ID).writeLong(id.getMostSignificantBits());
                output.writeLong(id.getLeastSignificantBits());
            }
            case null, default ->
                throw new IllegalArgumentException(
                        "A key is a string, a boxed primitive, an enum constant, a UUID, or a record or list of keys. It"
                                + " cannot be or hold "
                                + (part == null
                                        ? "null"
                                        : "a " + part.getClass().getTypeName()) + ".");
        }
    }

    private static Output begin(Output output, byte kind) {
        output.writeByte(kind);
        return output;
    }

    /** Rebuilds a key. Its lists are immutable. */
    public static Object decode(byte[] encoded, ClassLoader classLoader) {
        try {
            return read(new Input(encoded), classLoader);
        } catch (ReflectiveOperationException | RuntimeException | LinkageError e) {
            Throwable cause = e instanceof InvocationTargetException ? requireNonNull(e.getCause()) : e;
            throw new TempoException("The key " + describe(encoded) + " cannot be rebuilt: " + cause, cause);
        }
    }

    private static Object read(Input input, ClassLoader classLoader) throws ReflectiveOperationException {
        byte kind = input.readByte();
        return switch (kind) {
            case ENUM -> {
                Field constant =
                        Class.forName(input.readString(), false, classLoader).getField(input.readString());
                constant.setAccessible(true);
                yield constant.get(null);
            }
            case RECORD ->
                RECORDS.get(Class.forName(input.readString(), false, classLoader))
                        .constructor
                        .newInstance(readParts(input, classLoader));
            case LIST -> List.of(readParts(input, classLoader));
            default -> readPlain(kind, input);
        };
    }

    private static Object[] readParts(Input input, ClassLoader classLoader) throws ReflectiveOperationException {
        Object[] parts = new Object[input.readVarInt(true)];
        for (int at = 0; at < parts.length; at++) {
            parts[at] = read(input, classLoader);
        }
        return parts;
    }

    private static Object readPlain(byte kind, Input input) {
        return switch (kind) {
            case STRING -> input.readString();
            case INT -> (Object) input.readVarInt(false);
            case LONG -> (Object) input.readVarLong(false);
            case SHORT -> (Object) input.readShort();
            case BYTE -> (Object) input.readByte();
            case CHAR -> (Object) input.readChar();
            case BOOLEAN -> (Object) input.readBoolean();
            case FLOAT -> (Object) Float.intBitsToFloat(input.readInt());
            case DOUBLE -> (Object) Double.longBitsToDouble(input.readLong());
            case ID -> new UUID(input.readLong(), input.readLong());
            default -> throw new TempoException("A key has a part of the unknown kind " + kind + ".");
        };
    }

    /** Returns a key as text, such as {@code Cell(3, 4)}. It loads no class. */
    public static String describe(byte[] encoded) {
        return describe(new Input(encoded));
    }

    private static String describe(Input input) {
        byte kind = input.readByte();
        String type = kind == ENUM || kind == RECORD ? input.readString() : "";
        if (kind == ENUM) {
            return input.readString();
        }
        if (kind != RECORD && kind != LIST) {
            return readPlain(kind, input).toString();
        }
        String simpleName = type.substring(Math.max(type.lastIndexOf('.'), type.lastIndexOf('$')) + 1);
        StringJoiner parts = new StringJoiner(", ", simpleName + "(", ")");
        for (int left = input.readVarInt(true); left > 0; left--) {
            parts.add(describe(input));
        }
        return parts.toString();
    }
}
