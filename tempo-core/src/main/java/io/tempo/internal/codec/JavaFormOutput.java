package io.tempo.internal.codec;

import com.esotericsoftware.kryo.Kryo;
import com.esotericsoftware.kryo.io.Output;
import io.tempo.internal.codec.JavaFormSerializer.Anchor;
import io.tempo.internal.codec.JavaFormSerializer.Slot;
import io.tempo.internal.codec.serializer.CopyException;
import io.tempo.internal.codec.serializer.SerializerContext;
import io.tempo.internal.codec.value.SerialForm;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectOutputStream;
import java.io.OutputStream;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Writes the Java stream of one object for {@link JavaFormSerializer}, and hands the object's parts to Kryo. */
final class JavaFormOutput extends ObjectOutputStream {
    private final Kryo kryo;
    private final Object owner;
    private boolean needsAnchor;
    private boolean isPastOwner;
    private final PartWriter partWriter;
    private int parts;

    /** What Kryo threw. A hook may catch it, but the output is still broken. */
    private @Nullable RuntimeException failure;

    /**
     * Makes a part look new to the Java stream, which would otherwise write a back reference to a part that it has
     * seen.
     */
    private record Wrapped(Object part, boolean isShared) {}

    private interface PartWriter {
        void write(Object part, boolean isShared);
    }

    private JavaFormOutput(Kryo kryo, OutputStream stream, Object owner, boolean allowsCycles, PartWriter partWriter)
            throws IOException {
        super(stream);
        this.kryo = kryo;
        this.owner = owner;
        this.needsAnchor = allowsCycles;
        this.partWriter = partWriter;
        enableReplaceObject(true);
    }

    /** Writes chunks of the Java stream and parts, interleaved. */
    static void write(Kryo kryo, Output output, Object owner, boolean allowsCycles) {
        output.writeVarInt(JavaFormSerializer.INTERLEAVED, true);
        ByteArrayOutputStream chunk = new ByteArrayOutputStream();
        run(kryo, chunk, owner, allowsCycles, (part, isShared) -> {
            writeChunk(chunk, output);
            output.writeVarInt(JavaFormSerializer.PART, false);
            if (!isShared) {
                SerializerContext.of(kryo).unshare(part);
            }
            kryo.writeClassAndObject(output, part);
        });
        writeChunk(chunk, output);
        output.writeVarInt(JavaFormSerializer.END, false);
    }

    private static void writeChunk(ByteArrayOutputStream chunk, Output output) {
        if (chunk.size() > 0) {
            output.writeVarInt(chunk.size(), false);
            output.writeBytes(chunk.toByteArray());
            chunk.reset();
        }
    }

    /** Returns the whole Java stream, and adds the parts to a list. */
    static byte[] collect(Kryo kryo, Object owner, List<Object> parts) {
        ByteArrayOutputStream stream = new ByteArrayOutputStream();
        run(kryo, stream, owner, false, (part, isShared) -> parts.add(part));
        return stream.toByteArray();
    }

    private static void run(Kryo kryo, OutputStream bytes, Object owner, boolean allowsCycles, PartWriter partWriter) {
        try {
            JavaFormOutput stream = new JavaFormOutput(kryo, bytes, owner, allowsCycles, partWriter);
            try {
                stream.writeObject(owner);
                stream.flush();
            } catch (IOException | RuntimeException e) {
                if (stream.failure == null) {
                    throw e;
                }
            }
            if (stream.failure != null) {
                throw stream.failure;
            }
        } catch (IOException e) {
            throw new CopyException(owner.getClass(), "Its own serialization failed: " + e);
        }
    }

    @Override
    public void writeUnshared(@Nullable Object object) throws IOException {
        super.writeUnshared(
                object == null || object instanceof Class || staysInStream(object)
                        ? object
                        : new Wrapped(object, false));
    }

    private static boolean staysInStream(Object object) {
        return object instanceof String || object instanceof StackTraceElement || object instanceof StackTraceElement[];
    }

    @Override
    protected @Nullable Object replaceObject(@Nullable Object object) throws IOException {
        if (!isPastOwner) {
            isPastOwner = true;
            checkWritten(object);
            return object;
        }
        if (object == null || staysInStream(object)) {
            return object;
        }
        Wrapped wrapped = object instanceof Wrapped already ? already : new Wrapped(object, true);
        if (needsAnchor) {
            needsAnchor = false;
            return new Anchor(owner, wrapped);
        }
        Object part =
                owner instanceof Throwable ? SerializerContext.of(kryo).exceptionPart(wrapped.part) : wrapped.part;
        if (part == null) {
            return null;
        }
        try {
            flush();
            partWriter.write(part, wrapped.isShared);
        } catch (RuntimeException e) {
            failure = e instanceof CopyException cannotCopy ? cannotCopy.heldBy(owner, part) : e;
            throw e;
        }
        return new Slot(parts++);
    }

    /** {@code written} is the owner, or what its {@code writeReplace} returned. */
    private void checkWritten(@Nullable Object written) {
        if (written == null || written instanceof String) {
            SerializerContext.of(kryo).risks().noteChangeOfClass(owner, written);
            return;
        }
        SerialForm form = SerialForm.of(written.getClass());
        if (form.obstacle() != null) {
            throw new CopyException(owner.getClass(), form.obstacle());
        }
        if (!form.isResolved()) {
            SerializerContext.of(kryo).risks().noteChangeOfClass(owner, written);
        }
    }
}
