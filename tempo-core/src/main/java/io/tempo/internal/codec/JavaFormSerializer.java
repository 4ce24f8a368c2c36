package io.tempo.internal.codec;

import static java.util.Objects.requireNonNull;

import com.esotericsoftware.kryo.Kryo;
import com.esotericsoftware.kryo.KryoException;
import com.esotericsoftware.kryo.Serializer;
import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.ObjectStreamClass;
import java.io.OutputStream;
import java.io.Serializable;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Copies one object in its own serial form: a lambda, an exception, a class of the JDK, or a class with serialization
 * hooks. Java's serialization writes only that object's shell. What it refers to goes through Kryo, and so need not be
 * Serializable, keeps its identity, and counts towards the nesting limit.
 */
final class JavaFormSerializer extends Serializer<Object> {
    private static final ClassValue<Boolean> CAN_BE_REBUILT = new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
            Class<?> level = type;
            while (Serializable.class.isAssignableFrom(level)) {
                if (level.isRecord()
                        || Arrays.stream(level.getDeclaredMethods())
                                .anyMatch(method -> method.getName().equals("writeReplace"))) {
                    return true;
                }
                level = requireNonNull(level.getSuperclass());
            }
            return Arrays.stream(level.getDeclaredConstructors())
                    .anyMatch(constructor -> constructor.getParameterCount() == 0);
        }
    };

    private record Slot(int index) implements Serializable {}

    @Override
    public void write(Kryo kryo, Output output, Object whole) {
        if (!(whole instanceof Serializable)) {
            throw new Refusal(whole.getClass(), "Only a lambda of a Serializable interface can be copied.");
        }
        if (!CAN_BE_REBUILT.get(whole.getClass())) {
            throw new Refusal(
                    whole.getClass(),
                    "It has a serial form of its own, so the superclass that is not Serializable needs an empty constructor.");
        }
        ByteArrayOutputStream shell = new ByteArrayOutputStream();
        List<Object> parts = new ArrayList<>();
        try (ShellOutput shellOutput = new ShellOutput(shell, parts)) {
            shellOutput.writeObject(whole);
        } catch (IOException e) {
            throw new Refusal(whole.getClass(), "Its own serialization failed: " + e);
        }
        ContentsSerializer.writeAll(kryo, output, whole, parts.toArray());
        output.writeVarInt(shell.size(), true);
        output.writeBytes(shell.toByteArray());
    }

    @Override
    public Object read(Kryo kryo, Input input, Class<?> type) {
        @Nullable Object[] parts = ContentsSerializer.readAll(kryo, input);
        InputStream shell = new ByteArrayInputStream(input.readBytes(input.readVarInt(true)));
        try (ShellInput shellInput = new ShellInput(shell, parts, kryo.getClassLoader())) {
            Object whole = shellInput.readObject();
            Set<?> keys = whole instanceof Map<?, ?> map ? map.keySet() : whole instanceof Set<?> set ? set : null;
            if (keys != null && ((ValueKryo) kryo).hasMetCycle()) {
                ((ValueKryo) kryo).whenWhole(() -> checkKeys(type, keys));
            }
            return whole;
        } catch (IOException | ClassNotFoundException e) {
            throw new KryoException(e);
        }
    }

    /** Such a container cannot be filled again, as {@link KeyedSerializer} does, but it must not arrive wrong. */
    private static void checkKeys(Class<?> type, Set<?> keys) {
        if (!keys.containsAll(new ArrayList<>(keys))) {
            throw new KryoException(
                    "The keys of a " + type.getName() + " are part of a cycle. Use a HashSet or a HashMap.");
        }
    }

    private static final class ShellOutput extends ObjectOutputStream {
        private final List<Object> parts;
        private boolean isPastTheWhole;

        ShellOutput(OutputStream shell, List<Object> parts) throws IOException {
            super(shell);
            this.parts = parts;
            enableReplaceObject(true);
        }

        @Override
        protected Object replaceObject(Object object) {
            boolean staysInShell = !isPastTheWhole
                    || object instanceof String
                    || object instanceof StackTraceElement
                    || object instanceof StackTraceElement[];
            isPastTheWhole = true;
            if (staysInShell) {
                return object;
            }
            parts.add(object);
            return new Slot(parts.size() - 1);
        }
    }

    private static final class ShellInput extends ObjectInputStream {
        private final @Nullable Object[] parts;
        private final ClassLoader classLoader;

        ShellInput(InputStream shell, @Nullable Object[] parts, ClassLoader classLoader) throws IOException {
            super(shell);
            this.parts = parts;
            this.classLoader = classLoader;
            enableResolveObject(true);
        }

        @Override
        protected @Nullable Object resolveObject(Object object) {
            return object instanceof Slot slot ? parts[slot.index] : object;
        }

        @Override
        protected Class<?> resolveClass(ObjectStreamClass description) throws IOException, ClassNotFoundException {
            try {
                return Class.forName(description.getName(), false, classLoader);
            } catch (ClassNotFoundException primitiveOrTempos) {
                return super.resolveClass(description);
            }
        }

        @Override
        @SuppressWarnings("deprecation") // The stream wants the class, and has no use for an instance.
        protected Class<?> resolveProxyClass(String[] interfaceNames) throws ClassNotFoundException {
            Class<?>[] interfaces = new Class<?>[interfaceNames.length];
            for (int i = 0; i < interfaces.length; i++) {
                interfaces[i] = Class.forName(interfaceNames[i], false, classLoader);
            }
            return Proxy.getProxyClass(interfaces[0].getClassLoader(), interfaces);
        }
    }
}
