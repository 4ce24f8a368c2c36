package io.tempo.internal.codec;

import com.esotericsoftware.kryo.KryoException;
import com.esotericsoftware.kryo.Registration;
import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import com.esotericsoftware.kryo.util.DefaultClassResolver;
import com.esotericsoftware.kryo.util.IdentityObjectIntMap;
import com.esotericsoftware.kryo.util.IntMap;
import io.tempo.internal.codec.serializer.RandomGeneratorSerializer;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Writes and reads classes by their {@link StoredNames}. */
@SuppressWarnings("rawtypes") // Kryo's signatures.
final class NameResolver extends DefaultClassResolver {
    private static final Pattern ANONYMOUS = Pattern.compile("(.+)\\$\\d+");

    private final StoredNames names;
    private final Map<String, Class<?>> loaded = new HashMap<>();
    /** Whether an element class was final when its arrays were written, as far as their bytes have shown it. */
    private final Map<Class<?>, Boolean> wasFinal = new HashMap<>();

    /** If it is set, it gets every class for which Kryo looks up a serializer. */
    @Nullable
    Set<Class<?>> classesMet;

    NameResolver(StoredNames names) {
        this.names = names;
        classToNameId = new IdentityObjectIntMap<>();
        nameIdToClass = new IntMap<>();
    }

    @Override
    public Registration getRegistration(Class type) {
        if (classesMet != null) {
            classesMet.add(type);
        }
        return super.getRegistration(type);
    }

    /** All random generators share one class id, since their package differs between JDKs. */
    @Override
    public Registration registerImplicit(Class type) {
        return RandomGeneratorSerializer.handles(type)
                ? getRegistration(StoredIds.RANDOM_GENERATOR)
                : super.registerImplicit(type);
    }

    /** Names the registered class, which for an enum constant with a body is the enum. */
    @Override
    protected void writeName(Output output, Class type, Registration registration) {
        output.writeByte(NAME + 2);
        int nameId = classToNameId.get(registration.getType(), -1);
        if (nameId != -1) {
            output.writeVarInt(nameId, true);
            return;
        }
        classToNameId.put(registration.getType(), nextNameId);
        output.writeVarInt(nextNameId++, true);
        String name = names.nameOf(registration.getType());
        if (registration.isTypeNameAscii()) {
            output.writeAscii(name);
        } else {
            output.writeString(name);
        }
    }

    @Override
    protected Class<?> getTypeByName(String name) {
        Class<?> type = loaded.computeIfAbsent(name, this::find);
        if (type == null) {
            throw new KryoException("it holds objects of the class " + name + ", which this program lacks");
        }
        return type;
    }

    private @Nullable Class<?> find(String name) {
        Class<?> type;
        try {
            type = names.load(name, kryo.getClassLoader());
        } catch (ClassNotFoundException e) {
            type = null;
        }
        // Format 1 names the body of an enum constant, which an edit of the enum may have removed.
        Matcher anonymous = ANONYMOUS.matcher(name);
        if ((type == null || type.isSynthetic()) && anonymous.matches()) {
            Class<?> outer = find(anonymous.group(1));
            return outer != null && outer.isEnum() ? outer : type;
        }
        return type;
    }

    /** Format 1 does not state this. If the first element does not settle it, the class is taken to be unchanged. */
    boolean omitsElementClass(Input ahead, Class<?> element, Class<?> innermost) {
        Match match = match(ahead, element);
        if (match != Match.BY_NUMBER) {
            wasFinal.put(innermost, match == Match.NO);
        }
        return wasFinal.getOrDefault(innermost, kryo.isFinal(element));
    }

    /** How well some bytes fit the name of a class. */
    private enum Match {
        NO,
        /** They are the id of a name that was read before. Other data can look like that by chance. */
        BY_NUMBER,
        IN_FULL
    }

    /** Tells whether {@code ahead}, a copy of the next bytes, names a subtype of {@code wanted}. */
    private Match match(Input ahead, Class<?> wanted) {
        try {
            if (ahead.readVarInt(true) != NAME + 2) {
                return Match.NO;
            }
            int nameId = ahead.readVarInt(true);
            Class<?> known = nameIdToClass.get(nameId);
            if (known != null) {
                return wanted.isAssignableFrom(known) ? Match.BY_NUMBER : Match.NO;
            }
            String name = nameId == nameIdToClass.size ? ahead.readString() : null;
            Class<?> named = name == null ? null : find(name);
            return named != null && wanted.isAssignableFrom(named) ? Match.IN_FULL : Match.NO;
        } catch (KryoException | LinkageError notAName) {
            return Match.NO;
        }
    }
}
