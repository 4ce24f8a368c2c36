package io.tempo.internal.codec;

import com.esotericsoftware.kryo.Kryo;
import com.esotericsoftware.kryo.KryoException;
import com.esotericsoftware.kryo.Serializer;
import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import com.esotericsoftware.kryo.serializers.ClosureSerializer;
import com.esotericsoftware.kryo.util.DefaultClassResolver;
import com.esotericsoftware.kryo.util.MapReferenceResolver;
import java.io.Externalizable;
import java.io.Serializable;
import java.lang.reflect.InvocationHandler;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.objenesis.instantiator.ObjectInstantiator;
import org.objenesis.strategy.StdInstantiatorStrategy;

/** A Kryo that picks, for each class, a serializer that copies it faithfully, or refuses it. */
final class ValueKryo extends Kryo {
    /** Kryo's own serializers are right for exactly these classes. For a subclass they drop fields or change the class. */
    private static final Set<Class<?>> KNOWN_TO_KRYO = Set.of(
            ArrayList.class,
            LinkedList.class,
            ArrayDeque.class,
            BigInteger.class,
            BigDecimal.class,
            Duration.class,
            Instant.class,
            OptionalInt.class,
            OptionalLong.class,
            OptionalDouble.class);

    private static final Set<String> SERIALIZATION_HOOKS = Set.of("writeObject", "readObject", "writeReplace");

    /** These keep no state and are slow to make, so all instances share them. */
    private static final ClassValue<Optional<Serializer<?>>> BY_FIELDS = new ClassValue<>() {
        @Override
        protected Optional<Serializer<?>> computeValue(Class<?> type) {
            if (!Shape.of(type).isOpen() || (Serializable.class.isAssignableFrom(type) && hasOwnSerialForm(type))) {
                return Optional.empty();
            }
            return Optional.of(type.isRecord() ? new ComponentsSerializer(type) : new FieldsSerializer(type));
        }
    };

    /** The classes whose serializers it has picked, apart from Kryo's built-in ones. */
    final Map<Class<?>, Serializer<?>> met = new HashMap<>();

    private final References references;
    private final List<Runnable> whenWhole = new ArrayList<>();

    ValueKryo(ClassLoader classLoader, int maxDepth) {
        this(new References());
        setClassLoader(classLoader);
        setRegistrationRequired(false);
        setOptimizedGenerics(false);
        setMaxDepth(maxDepth);
        setInstantiatorStrategy(new StdInstantiatorStrategy());
        for (PrimitiveArray kind : PrimitiveArray.values()) {
            register(kind.arrayClass(), new BulkSerializer(kind));
        }
        // Kryo looks lambdas and dynamic proxies up under these two classes.
        register(ClosureSerializer.Closure.class, new JavaFormSerializer());
        register(InvocationHandler.class, new JavaFormSerializer());
    }

    private ValueKryo(References references) {
        super(new DefaultClassResolver(), references);
        this.references = references;
    }

    /** A collection that is filled by its own methods needs its constructor to have run. */
    @Override
    @SuppressWarnings("JdkObsolete") // The class is the user's choice.
    protected ObjectInstantiator<?> newInstantiator(@SuppressWarnings("rawtypes") Class type) {
        return type == ArrayDeque.class
                ? ArrayDeque::new
                : type == LinkedList.class ? LinkedList::new : super.newInstantiator(type);
    }

    @Override
    public Serializer<?> getDefaultSerializer(@SuppressWarnings("rawtypes") Class rawType) {
        Serializer<?> picked = pickSerializer(rawType);
        met.put(rawType, picked);
        return picked;
    }

    private Serializer<?> pickSerializer(Class<?> type) {
        if (type.isArray()
                || Enum.class.isAssignableFrom(type)
                || KNOWN_TO_KRYO.contains(type)
                || java.nio.charset.Charset.class.isAssignableFrom(type)) {
            return super.getDefaultSerializer(type);
        }
        if (KeyedSerializer.handles(type)) {
            return new KeyedSerializer();
        }
        if (NodeBound.class.isAssignableFrom(type)) {
            return new Refuser();
        }
        boolean isSerializable = Serializable.class.isAssignableFrom(type);
        Optional<Serializer<?>> byFields = BY_FIELDS.get(type);
        if (byFields.isPresent()) {
            return byFields.get();
        }
        Serializer<?> contents = ContentsSerializer.of(type);
        return contents != null ? contents : isSerializable ? new JavaFormSerializer() : new Refuser();
    }

    private static boolean hasOwnSerialForm(Class<?> type) {
        return Externalizable.class.isAssignableFrom(type)
                || Stream.<Class<?>>iterate(type, Objects::nonNull, Class::getSuperclass)
                        .flatMap(level -> Arrays.stream(level.getDeclaredMethods()))
                        .anyMatch(method -> SERIALIZATION_HOOKS.contains(method.getName()));
    }

    /**
     * Writes the parts of an object that is built from its parts, such as a record. No part can refer back to it,
     * since the reader meets that reference before the object exists.
     */
    void writeParts(Object whole, Runnable writer) {
        references.unbuilt.add(whole);
        writer.run();
        references.unbuilt.remove(whole);
    }

    /** Reads the parts of an object that exists already, so that they may refer back to it. */
    <T extends @Nullable Object> T readInto(Object whole, Supplier<T> reader) {
        reference(whole);
        references.halfBuilt.add(whole);
        T read = reader.get();
        references.halfBuilt.removeLast();
        return read;
    }

    /** Tells whether a part of the value that is being read has referred back to a half-built object. */
    boolean hasMetCycle() {
        return references.hasMetCycle;
    }

    void whenWhole(Runnable action) {
        whenWhole.add(action);
    }

    @Nullable
    Object readWhole(Input input) {
        Object value = readClassAndObject(input);
        whenWhole.forEach(Runnable::run);
        whenWhole.clear();
        references.hasMetCycle = false;
        return value;
    }

    private static final class References extends MapReferenceResolver {
        final List<Object> halfBuilt = new ArrayList<>();
        boolean hasMetCycle;
        final Set<Object> unbuilt = Collections.newSetFromMap(new IdentityHashMap<>());

        @Override
        @SuppressWarnings("ReferenceEquality")
        public Object getReadObject(@SuppressWarnings("rawtypes") Class type, int id) {
            Object known = super.getReadObject(type, id);
            for (int at = 0; at < halfBuilt.size() && !hasMetCycle; at++) {
                hasMetCycle = halfBuilt.get(at) == known;
            }
            return known;
        }

        @Override
        public int getWrittenId(Object object) {
            int id = super.getWrittenId(object);
            if (id != -1 && unbuilt.contains(object)) {
                throw new Refusal(
                        object.getClass(),
                        "It contains itself, and such a class cannot be rebuilt with a cycle. Use a plain class for it.");
            }
            return id;
        }
    }

    private static final class Refuser extends Serializer<Object> {
        @Override
        public void write(Kryo kryo, Output output, Object value) {
            throw new Refusal(
                    value.getClass(),
                    value instanceof NodeBound bound
                            ? bound.copyAdvice()
                            : "That class is not Serializable, and its fields are closed to Tempo. Leave it out, or mark the field transient.");
        }

        @Override
        public Object read(Kryo kryo, Input input, Class<?> type) {
            throw new KryoException("No " + type.getName() + " is ever written.");
        }
    }
}
