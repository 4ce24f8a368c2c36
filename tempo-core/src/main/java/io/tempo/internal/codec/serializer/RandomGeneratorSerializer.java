package io.tempo.internal.codec.serializer;

import static java.util.Objects.requireNonNull;

import com.esotericsoftware.kryo.Kryo;
import com.esotericsoftware.kryo.KryoException;
import com.esotericsoftware.kryo.Serializer;
import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import io.tempo.internal.codec.value.ClassFields;
import java.io.Serializable;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.random.RandomGenerator;
import java.util.random.RandomGeneratorFactory;

/**
 * Copies the JDK's random generators that are not Serializable, as the name of the algorithm and its words of state.
 *
 * <p>No method returns that state, and working it out from outputs would advance the original. So the fields are read
 * through a lookup with private access to the generator's class, which {@code sun.reflect.ReflectionFactory} can make
 * with no flag and no warning. No field is ever written: the copy comes from the constructor that takes the whole
 * state. All this depends on details of the JDK, so each class is tested once, and refused if the test fails.
 */
public final class RandomGeneratorSerializer extends Serializer<RandomGenerator> {
    /** The fields that hold state, in the order in which the constructors take them. */
    private static final List<String> WORDS =
            List.of("seed", "gamma", "a", "ah", "al", "s", "sh", "sl", "x0", "x1", "x2", "x3", "x");

    /** The field with the current position in the circular array {@code x}. A constructor sets it to the last word. */
    private static final String RING_END = "p";

    private static final int TRIAL_DRAWS = 37;

    private static final ClassValue<Optional<Access>> ACCESS = new ClassValue<>() {
        @Override
        protected Optional<Access> computeValue(Class<?> type) {
            try {
                Access access = Access.to(type);
                return access.copiesFaithfully(type) ? Optional.of(access) : Optional.empty();
            } catch (ReflectiveOperationException | RuntimeException | LinkageError unknownJdk) {
                return Optional.empty();
            }
        }
    };

    public static boolean handles(Class<?> type) {
        // JDK 21 has most of them in a module of the application's class loader.
        return RandomGenerator.class.isAssignableFrom(type)
                && (ClassFields.isJdkClass(type)
                        || "jdk.random".equals(type.getModule().getName()))
                && !Serializable.class.isAssignableFrom(type);
    }

    @Override
    public void write(Kryo kryo, Output output, RandomGenerator generator) {
        List<Long> words = ACCESS.get(generator.getClass())
                .orElseThrow(
                        () -> new CopyException(
                                generator.getClass(),
                                "This JDK keeps its state closed to Tempo. Use a java.util.Random, or keep a seed and make a generator from it in each step."))
                .stateOf(generator);
        output.writeString(generator.getClass().getSimpleName());
        output.writeVarInt(words.size(), true);
        words.forEach(output::writeLong);
    }

    @Override
    public RandomGenerator read(Kryo kryo, Input input, Class<? extends RandomGenerator> type) {
        String algorithm = input.readString();
        List<Long> words = new ArrayList<>();
        for (int left = input.readVarInt(true); left > 0; left--) {
            words.add(input.readLong());
        }
        return ACCESS.get(sample(algorithm).getClass())
                .orElseThrow(() -> new KryoException("this JDK keeps the state of a " + algorithm + " closed to Tempo"))
                .build(words);
    }

    private static RandomGenerator sample(String algorithm) {
        return RandomGeneratorFactory.of(algorithm).create(1L);
    }

    private record Access(Map<String, MethodHandle> getters, MethodHandle constructor) {
        static Access to(Class<?> type) throws ReflectiveOperationException {
            MethodHandles.Lookup lookup = privateLookupIn(type);
            Map<String, MethodHandle> getters = new HashMap<>();
            for (Field field : type.getDeclaredFields()) {
                if (!Modifier.isStatic(field.getModifiers())) {
                    getters.put(field.getName(), lookup.unreflectGetter(field));
                }
            }
            Constructor<?> widest = Arrays.stream(type.getDeclaredConstructors())
                    .max(Comparator.comparingInt(Constructor::getParameterCount))
                    .orElseThrow();
            return new Access(getters, lookup.unreflectConstructor(widest));
        }

        /** Calls the factory by reflection, since the compiler warns of any other use of it. */
        private static MethodHandles.Lookup privateLookupIn(Class<?> type) throws ReflectiveOperationException {
            Class<?> factory = Class.forName("sun.reflect.ReflectionFactory");
            Constructor<?> constructor = (Constructor<?>) factory.getMethod(
                            "newConstructorForSerialization", Class.class, Constructor.class)
                    .invoke(
                            factory.getMethod("getReflectionFactory").invoke(null),
                            MethodHandles.Lookup.class,
                            MethodHandles.Lookup.class.getDeclaredConstructor(Class.class, Class.class, int.class));
            return (MethodHandles.Lookup)
                    constructor.newInstance(type, null, MethodHandles.lookup().lookupModes());
        }

        boolean copiesFaithfully(Class<?> type) {
            RandomGenerator original = sample(type.getSimpleName());
            if (original instanceof RandomGenerator.SplittableGenerator splittable) {
                original = splittable.split();
            }
            for (int draw = 0; draw < TRIAL_DRAWS; draw++) {
                original.nextInt();
            }
            RandomGenerator copy = build(stateOf(original));
            return Arrays.equals(
                    copy.longs(TRIAL_DRAWS).toArray(),
                    original.longs(TRIAL_DRAWS).toArray());
        }

        List<Long> stateOf(RandomGenerator generator) {
            List<Long> words = new ArrayList<>();
            for (String name : WORDS) {
                MethodHandle getter = getters.get(name);
                Object value = getter == null ? null : call(getter, List.of(generator));
                if (value instanceof Number word) {
                    words.add(word.longValue());
                } else if (value instanceof long[] ring) {
                    int end = (Integer) call(requireNonNull(getters.get(RING_END)), List.of(generator));
                    for (int i = 1; i <= ring.length; i++) {
                        words.add(ring[(end + i) % ring.length]);
                    }
                }
            }
            return words;
        }

        RandomGenerator build(List<Long> words) {
            boolean takesInts = constructor.type().parameterType(0) == int.class;
            return (RandomGenerator) call(
                    constructor, takesInts ? words.stream().map(Long::intValue).toList() : words);
        }

        private static Object call(MethodHandle handle, List<?> arguments) {
            try {
                return handle.invokeWithArguments(arguments);
            } catch (Error e) {
                throw e;
            } catch (Throwable e) {
                throw new KryoException(e);
            }
        }
    }
}
