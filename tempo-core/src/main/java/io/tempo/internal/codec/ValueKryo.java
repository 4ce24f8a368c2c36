package io.tempo.internal.codec;

import com.esotericsoftware.kryo.Kryo;
import com.esotericsoftware.kryo.KryoException;
import com.esotericsoftware.kryo.Serializer;
import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import com.esotericsoftware.kryo.serializers.ClosureSerializer;
import io.tempo.Slice;
import io.tempo.internal.codec.serializer.ByteBufferSerializer;
import io.tempo.internal.codec.serializer.ContentsSerializer;
import io.tempo.internal.codec.serializer.CopyException;
import io.tempo.internal.codec.serializer.CopyRisks;
import io.tempo.internal.codec.serializer.FieldsSerializer;
import io.tempo.internal.codec.serializer.ObjectArraySerializer;
import io.tempo.internal.codec.serializer.PrimitiveArraySerializer;
import io.tempo.internal.codec.serializer.RandomGeneratorSerializer;
import io.tempo.internal.codec.serializer.RecordSerializer;
import io.tempo.internal.codec.serializer.SerializerContext;
import io.tempo.internal.codec.serializer.SetOrMapSerializer;
import io.tempo.internal.codec.value.ClassFields;
import io.tempo.internal.codec.value.Exportable;
import io.tempo.internal.codec.value.NodeBound;
import io.tempo.internal.codec.value.PrimitiveArray;
import io.tempo.internal.codec.value.SerialForm;
import java.io.InvalidObjectException;
import java.io.ObjectInputValidation;
import java.io.Serializable;
import java.lang.reflect.InvocationHandler;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Function;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;
import org.objenesis.instantiator.ObjectInstantiator;
import org.objenesis.strategy.SerializingInstantiatorStrategy;
import org.objenesis.strategy.StdInstantiatorStrategy;

/** A Kryo that picks, for each class, a serializer that copies it faithfully, or refuses it. */
final class ValueKryo extends Kryo implements SerializerContext {
    /**
     * Kryo's own serializers are right for exactly these classes. For a subclass they drop fields or change the class.
     */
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

    /** These serializers keep no state and are slow to make, so all Kryos share them. */
    private static final ClassValue<Optional<Serializer<?>>> BY_FIELDS = new ClassValue<>() {
        @Override
        protected Optional<Serializer<?>> computeValue(Class<?> type) {
            if (!ClassFields.of(type).isOpen() || SerialForm.of(type).isCustom()) {
                return Optional.empty();
            }
            return Optional.of(type.isRecord() ? new RecordSerializer(type) : new FieldsSerializer(type));
        }
    };

    /** The classes whose serializers it has picked, apart from Kryo's built-in ones. */
    final Map<Class<?>, Serializer<?>> pickedSerializers = new HashMap<>();

    final StoredNames names;

    /** Gives what is written for each object that an exception refers to. */
    Function<Object, @Nullable Object> exceptionParts = part -> part;

    /** Whether it writes a member's state, for a checkpoint or a move, and not a message. */
    boolean isSaving;

    /** Set it before the first value is written or read. */
    HandleSerializer exports = HandleSerializer.of(null);

    private final CopyRisks risks = new CopyRisks();
    private final TrialCopy trialCopy = new TrialCopy();
    private final ReferenceTracker references;
    private final List<Runnable> afterRead = new ArrayList<>();
    private final List<Validation> validations = new ArrayList<>();

    private record Validation(ObjectInputValidation callback, int priority) {}

    ValueKryo(ClassLoader classLoader, int maxDepth, StoredNames names) {
        this(new ReferenceTracker(), names);
        setClassLoader(classLoader);
        setRegistrationRequired(false);
        setOptimizedGenerics(false);
        setMaxDepth(maxDepth);
        setInstantiatorStrategy(new StdInstantiatorStrategy());
        for (PrimitiveArray kind : PrimitiveArray.values()) {
            register(kind.arrayClass(), new PrimitiveArraySerializer(kind), StoredIds.of(kind));
        }
        // Kryo looks lambdas and dynamic proxies up under these two classes.
        register(ClosureSerializer.Closure.class, new JavaFormSerializer(), StoredIds.LAMBDA);
        register(InvocationHandler.class, new JavaFormSerializer(), StoredIds.PROXY);
        register(RandomGenerator.class, new RandomGeneratorSerializer(), StoredIds.RANDOM_GENERATOR);
    }

    private ValueKryo(ReferenceTracker references, StoredNames names) {
        super(new NameResolver(names), references);
        this.references = references;
        this.names = names;
    }

    /** Returns a Kryo for trial copies. It has no depth limit, since this one has checked the depth already. */
    ValueKryo forTrial() {
        ValueKryo trial = new ValueKryo(getClassLoader(), Integer.MAX_VALUE, names);
        trial.exceptionParts = exceptionParts;
        trial.isSaving = isSaving;
        trial.exports = HandleSerializer.forTrial();
        return trial;
    }

    /** A collection that is filled by its own methods needs its constructor to have run. */
    @Override
    @SuppressWarnings("JdkObsolete") // The class is the user's choice.
    protected ObjectInstantiator<?> newInstantiator(@SuppressWarnings("rawtypes") Class type) {
        if (needsBaseConstructor(type)) {
            return new SerializingInstantiatorStrategy().newInstantiatorOf((Class<?>) type);
        }
        return type == ArrayDeque.class
                ? ArrayDeque::new
                : type == LinkedList.class ? LinkedList::new : super.newInstantiator(type);
    }

    /**
     * Java's serialization runs the constructor of the superclass that is not Serializable, which sets its transient
     * fields.
     */
    private static boolean needsBaseConstructor(Class<?> type) {
        return Serializable.class.isAssignableFrom(type)
                && SerialForm.of(type).obstacle() == null
                && ClassFields.transientFieldsOf(type).stream()
                        .anyMatch(field -> !Serializable.class.isAssignableFrom(field.getDeclaringClass()));
    }

    @Override
    public Serializer<?> getDefaultSerializer(@SuppressWarnings("rawtypes") Class rawType) {
        Serializer<?> picked = pickSerializer(rawType);
        pickedSerializers.put(rawType, picked);
        return picked;
    }

    private Serializer<?> pickSerializer(Class<?> type) {
        if (type.isArray()) {
            return new ObjectArraySerializer(type);
        }
        if (Enum.class.isAssignableFrom(type)
                || KNOWN_TO_KRYO.contains(type)
                || java.nio.charset.Charset.class.isAssignableFrom(type)) {
            return super.getDefaultSerializer(type);
        }
        if (SetOrMapSerializer.handles(type)) {
            return new SetOrMapSerializer();
        }
        if (ByteBuffer.class.isAssignableFrom(type)) {
            return new ByteBufferSerializer();
        }
        if (Exportable.class.isAssignableFrom(type)) {
            return exports;
        }
        if (NodeBound.class.isAssignableFrom(type) || type == Slice.class) {
            return new RejectingSerializer();
        }
        boolean isSerializable = Serializable.class.isAssignableFrom(type);
        Optional<Serializer<?>> byFields = BY_FIELDS.get(type);
        if (byFields.isPresent()) {
            return byFields.get();
        }
        Serializer<?> contents = ContentsSerializer.of(type);
        return contents != null ? contents : isSerializable ? new JavaFormSerializer() : new RejectingSerializer();
    }

    /** Writes a value, and throws a {@link CopyException} if it needs a trial copy and that fails. */
    void writeWhole(Output output, @Nullable Object value, int maxTrialBytes) {
        writeClassAndObject(output, value);
        boolean hasCycle = references.hasMetCycle;
        references.hasMetCycle = false;
        Object[] risky = value == null ? null : risks.take(value, hasCycle);
        if (risky != null) {
            trialCopy.check(this, risky, hasCycle, maxTrialBytes);
        }
    }

    @Override
    public CopyRisks risks() {
        return risks;
    }

    @Override
    public @Nullable Object exceptionPart(Object part) {
        return exceptionParts.apply(part);
    }

    @Override
    public Class<?> loadClass(String storedName) throws ClassNotFoundException {
        return names.load(storedName, getClassLoader());
    }

    @Override
    public boolean omitsElementClass(Input ahead, Class<?> element, Class<?> innermost) {
        return ((NameResolver) getClassResolver()).omitsElementClass(ahead, element, innermost);
    }

    @Override
    public void unshare(Object next) {
        references.unshared = references.useReferences(next.getClass()) ? next : null;
    }

    @Override
    public void reference(@Nullable Object object) {
        super.reference(object == null ? ReferenceTracker.NULL : object);
    }

    @Override
    public void writeParts(Object whole, Runnable writer) {
        references.unbuilt.add(whole);
        writer.run();
        references.unbuilt.remove(whole);
    }

    @Override
    public boolean hasMetCycle() {
        return references.hasMetCycle;
    }

    @Override
    public void afterRead(Runnable action) {
        afterRead.add(action);
    }

    @Override
    public void validateAfterRead(ObjectInputValidation callback, int priority) {
        // As in Java's serialization: the highest priority first, and among equals the latest.
        validations.add(new Validation(callback, priority));
    }

    @Nullable
    Object readWhole(Input input) {
        Object value = readClassAndObject(input);
        afterRead.forEach(Runnable::run);
        afterRead.clear();
        references.hasMetCycle = false;
        if (!validations.isEmpty()) {
            validate();
        }
        return value;
    }

    private void validate() {
        validations.sort(Comparator.comparingInt(Validation::priority));
        try {
            while (!validations.isEmpty()) {
                validations.removeLast().callback.validateObject();
            }
        } catch (InvalidObjectException e) {
            throw new KryoException(e);
        }
    }

    /** Returns what went wrong in a read, without Kryo's wrapper. */
    static Throwable causeOf(Throwable thrown) {
        return thrown instanceof KryoException && thrown.getCause() != null ? thrown.getCause() : thrown;
    }

    static String describeCause(Throwable thrown) {
        Throwable cause = causeOf(thrown);
        return cause instanceof KryoException ? String.valueOf(cause.getMessage()) : cause.toString();
    }

    private static final class RejectingSerializer extends Serializer<Object> {
        @Override
        public void write(Kryo kryo, Output output, Object value) {
            throw new CopyException(
                    value.getClass(),
                    value instanceof NodeBound bound
                            ? bound.copyAdvice()
                            : value instanceof Slice
                                    ? "Send its elements with sendSlice, and keep the array rather than the slice in a state."
                                    : "That class is not Serializable, and its fields are closed to Tempo. "
                                            + ClassFields.opensAdvice(value.getClass())
                                                    .orElse("Leave it out, or mark the field transient."));
        }

        @Override
        public Object read(Kryo kryo, Input input, Class<?> type) {
            ContentsSerializer asStored = ContentsSerializer.ofFormatOne(type);
            if (asStored == null) {
                throw new KryoException("the class " + type.getName() + " can no longer be copied");
            }
            return asStored.read(kryo, input, type);
        }
    }
}
