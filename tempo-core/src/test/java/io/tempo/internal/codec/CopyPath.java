package io.tempo.internal.codec;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.UncheckedIOException;
import java.util.Collections;
import java.util.List;

/** The two ways in which a value becomes bytes. Another codec reads them, as on another node or in a later job. */
public enum CopyPath {
    MESSAGE {
        @Override
        public byte[] write(Object value) {
            return codec().encode(value);
        }

        @Override
        public Object read(byte[] bytes) {
            return codec().decode(bytes);
        }
    },
    CHECKPOINT {
        @Override
        public byte[] write(Object value) {
            return save(streamCodec(LOADER, StoredNames.RELEASED), value);
        }

        @Override
        public Object read(byte[] bytes) {
            return load(streamCodec(LOADER, StoredNames.RELEASED), bytes);
        }
    };

    static final ClassLoader LOADER = CopyPath.class.getClassLoader();
    private static final int DEPTH = 500;

    public abstract byte[] write(Object value);

    public abstract Object read(byte[] bytes);

    @SuppressWarnings("unchecked")
    public <T> T copy(T value) {
        return (T) read(write(value));
    }

    static Codec codec() {
        return new Codec(LOADER, 1 << 24, DEPTH);
    }

    static StreamCodec streamCodec(ClassLoader loader, StoredNames names) {
        return new StreamCodec(loader, DEPTH, new NoForm(), names);
    }

    static byte[] save(StreamCodec codec, Object value) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try {
            codec.write(Collections.singletonList(value), bytes);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
    }

    static Object load(StreamCodec codec, byte[] bytes) {
        try {
            return codec.read(new ByteArrayInputStream(bytes)).getFirst();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The oracle. */
    public static Object copyByJava(Object value) throws IOException, ClassNotFoundException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
            out.writeObject(value);
        }
        return new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject();
    }

    private static final class NoForm implements StreamCodec.Form {
        @Override
        public List<Class<?>> types() {
            return List.of();
        }

        @Override
        public void write(Object value, DataOutput out) {
            throw new AssertionError();
        }

        @Override
        public Object read(Class<?> type, DataInput in) {
            throw new AssertionError();
        }
    }
}
