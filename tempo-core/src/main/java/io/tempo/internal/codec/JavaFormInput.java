package io.tempo.internal.codec;

import com.esotericsoftware.kryo.Kryo;
import com.esotericsoftware.kryo.KryoException;
import com.esotericsoftware.kryo.io.Input;
import io.tempo.internal.codec.JavaFormSerializer.Anchor;
import io.tempo.internal.codec.JavaFormSerializer.Slot;
import io.tempo.internal.codec.serializer.ContentsSerializer;
import io.tempo.internal.codec.serializer.SerializerContext;
import io.tempo.internal.codec.value.ClassFields;
import io.tempo.internal.codec.value.SerialForm;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.ObjectInputStream;
import java.io.ObjectInputValidation;
import java.io.ObjectStreamClass;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Reads the Java stream of one object for {@link JavaFormSerializer}, and takes the object's parts from Kryo. */
final class JavaFormInput extends ObjectInputStream {
    private final Kryo kryo;
    private final ChunkInput chunks;

    /** The descriptors of the owner's class and its superclasses, with which the stream begins. */
    private final List<StoredClass> levels = new ArrayList<>();

    private boolean isPastTheLevels;
    private boolean hasRegisteredOwner;

    /** The class whose descriptor was read last, if the program has it. */
    private @Nullable Class<?> described;

    private JavaFormInput(Kryo kryo, ChunkInput chunks) throws IOException {
        super(chunks);
        this.kryo = kryo;
        this.chunks = chunks;
        enableResolveObject(true);
    }

    static @Nullable Object read(Kryo kryo, Input input) {
        try {
            ChunkInput chunks = new ChunkInput(kryo, input);
            Object owner = new JavaFormInput(kryo, chunks).readObject();
            chunks.finish();
            return owner;
        } catch (IOException | ClassNotFoundException e) {
            throw new KryoException(e);
        }
    }

    void registerOwner(Object owner) {
        if (!hasRegisteredOwner) {
            hasRegisteredOwner = true;
            kryo.reference(owner);
        }
    }

    @Override
    protected @Nullable Object resolveObject(Object object) {
        return object instanceof Slot slot
                ? chunks.parts.get(slot.index())
                : object instanceof Anchor anchor ? anchor.part : object;
    }

    /** Defers a validation until the whole value has been read, and not only this object. */
    @Override
    public void registerValidation(ObjectInputValidation validation, int priority) {
        SerializerContext.of(kryo).validateAfterRead(validation, priority);
    }

    /**
     * Rewrites the stored descriptor with the class's present name. If the class declares no {@code serialVersionUID},
     * it also puts in the present one: Java computes that from the methods too, and so would refuse a class in which
     * only a method has changed. {@link StoredClass} compares the fields instead.
     */
    @Override
    protected ObjectStreamClass readClassDescriptor() throws IOException, ClassNotFoundException {
        String name = readUTF();
        long version = readLong();
        boolean hasCustomData = (chunks.peek(0) & SC_WRITE_METHOD) != 0;
        Class<?> type;
        try {
            type = SerializerContext.of(kryo).loadClass(name);
        } catch (ClassNotFoundException primitiveOrGone) {
            type = null;
        }
        boolean keepsVersion = type == null
                || ClassFields.isJdkClass(type)
                || SerialForm.of(type).declaresVersion();
        ByteArrayOutputStream start = new ByteArrayOutputStream();
        DataOutputStream data = new DataOutputStream(start);
        data.writeUTF(type == null ? name : type.getName());
        data.writeLong(
                type == null || keepsVersion
                        ? version
                        : ObjectStreamClass.lookupAny(type).getSerialVersionUID());
        chunks.unread(start.toByteArray());
        ObjectStreamClass descriptor = super.readClassDescriptor();
        described = type;
        if (!isPastTheLevels) {
            levels.add(new StoredClass(descriptor, type, hasCustomData));
            // An end of block follows, and then the superclass's descriptor if there is one.
            isPastTheLevels = chunks.peek(1) != TC_CLASSDESC;
            if (isPastTheLevels && !chunks.isOfAClassObject) {
                StoredClass.check(levels);
            }
        }
        return descriptor;
    }

    @Override
    protected Class<?> resolveClass(ObjectStreamClass descriptor) throws IOException, ClassNotFoundException {
        return described != null ? described : super.resolveClass(descriptor);
    }

    @Override
    @SuppressWarnings("deprecation") // The stream wants the class, and has no use for an instance.
    protected Class<?> resolveProxyClass(String[] interfaceNames) throws ClassNotFoundException {
        Class<?>[] interfaces = new Class<?>[interfaceNames.length];
        ClassLoader loader = null;
        for (int i = 0; i < interfaces.length; i++) {
            interfaces[i] = SerializerContext.of(kryo).loadClass(interfaceNames[i]);
            if (loader == null || Objects.equals(interfaces[i].getClassLoader(), kryo.getClassLoader())) {
                loader = interfaces[i].getClassLoader();
            }
        }
        return Proxy.getProxyClass(loader, interfaces);
    }

    /** The chunks of the Java stream, joined. On its way to the next chunk it has Kryo read the parts in between. */
    private static final class ChunkInput extends InputStream {
        private static final int STREAM_HEADER_BYTES = 4;

        final List<@Nullable Object> parts = new ArrayList<>();
        final boolean isOfAClassObject;
        private final Kryo kryo;
        private final Input input;
        private byte[] chunk = {};
        private int at;
        private boolean isLast;

        /** What Kryo threw. A hook may catch it, but the rest of the input is still unreadable. */
        private @Nullable RuntimeException failure;

        ChunkInput(Kryo kryo, Input input) {
            this.kryo = kryo;
            this.input = input;
            int count = input.readVarInt(true);
            if (count == JavaFormSerializer.INTERLEAVED) {
                hasMore();
            } else {
                Collections.addAll(parts, ContentsSerializer.readAll(kryo, input, count));
                chunk = input.readBytes(input.readVarInt(true));
                isLast = true;
            }
            isOfAClassObject = peek(STREAM_HEADER_BYTES) == TC_CLASS;
        }

        private boolean hasMore() {
            if (failure != null) {
                throw failure;
            }
            try {
                while (at == chunk.length && !isLast) {
                    int next = input.readVarInt(false);
                    if (next == JavaFormSerializer.PART) {
                        parts.add(kryo.readClassAndObject(input));
                    } else {
                        isLast = next == JavaFormSerializer.END;
                        chunk = input.readBytes(next);
                        at = 0;
                    }
                }
            } catch (RuntimeException e) {
                failure = e;
                throw e;
            }
            return at < chunk.length;
        }

        /** No chunk ends inside a class descriptor, so this need not look past the current chunk. */
        int peek(int offset) {
            return at + offset < chunk.length ? chunk[at + offset] : -1;
        }

        void unread(byte[] bytes) {
            if (bytes.length > at) {
                byte[] longer = new byte[bytes.length + chunk.length - at];
                System.arraycopy(chunk, at, longer, bytes.length, chunk.length - at);
                chunk = longer;
                at = bytes.length;
            }
            at -= bytes.length;
            System.arraycopy(bytes, 0, chunk, at, bytes.length);
        }

        void finish() {
            if (hasMore()) {
                throw new KryoException("bytes are left after an object in serial form");
            }
        }

        @Override
        public int read() {
            return hasMore() ? Byte.toUnsignedInt(chunk[at++]) : -1;
        }

        @Override
        public int read(byte[] target, int from, int most) {
            if (most == 0 || !hasMore()) {
                return most == 0 ? 0 : -1;
            }
            int count = Math.min(most, chunk.length - at);
            System.arraycopy(chunk, at, target, from, count);
            at += count;
            return count;
        }

        @Override
        public int available() {
            return chunk.length - at;
        }
    }
}
