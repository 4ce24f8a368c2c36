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

/** Writes the shell of one object for {@link JavaFormSerializer}, and hands its parts to Kryo. */
final class JavaFormOutput extends ObjectOutputStream {
    private final Kryo kryo;
    private final Object whole;
    private boolean needsAnchor;
    private boolean isPastTheWhole;
    private final PartWriter partWriter;
    private int parts;

    /** What Kryo threw. A hook may catch it, but the bytes are broken all the same. */
    private @Nullable RuntimeException failure;

    /** A part in a wrapper, which the stream has not met before, whether or not it has met the part. */
    private record Wrapped(Object part, boolean isShared) {}

    private interface PartWriter {
        void write(Object part, boolean isShared);
    }

    private JavaFormOutput(Kryo kryo, OutputStream shell, Object whole, boolean allowsCycles, PartWriter partWriter)
            throws IOException {
        super(shell);
        this.kryo = kryo;
        this.whole = whole;
        this.needsAnchor = allowsCycles;
        this.partWriter = partWriter;
        enableReplaceObject(true);
    }

    /** Writes pieces of the shell and parts in turn. */
    static void write(Kryo kryo, Output output, Object whole, boolean allowsCycles) {
        output.writeVarInt(JavaFormSerializer.IN_PIECES, true);
        ByteArrayOutputStream piece = new ByteArrayOutputStream();
        run(kryo, piece, whole, allowsCycles, (part, isShared) -> {
            writePiece(piece, output);
            output.writeVarInt(JavaFormSerializer.PART, false);
            if (!isShared) {
                SerializerContext.of(kryo).unshare(part);
            }
            kryo.writeClassAndObject(output, part);
        });
        writePiece(piece, output);
        output.writeVarInt(JavaFormSerializer.END, false);
    }

    private static void writePiece(ByteArrayOutputStream piece, Output output) {
        if (piece.size() > 0) {
            output.writeVarInt(piece.size(), false);
            output.writeBytes(piece.toByteArray());
            piece.reset();
        }
    }

    /** Returns the whole shell, and adds the parts to a list. */
    static byte[] collect(Kryo kryo, Object whole, List<Object> parts) {
        ByteArrayOutputStream shell = new ByteArrayOutputStream();
        run(kryo, shell, whole, false, (part, isShared) -> parts.add(part));
        return shell.toByteArray();
    }

    private static void run(Kryo kryo, OutputStream bytes, Object whole, boolean allowsCycles, PartWriter partWriter) {
        try {
            JavaFormOutput shell = new JavaFormOutput(kryo, bytes, whole, allowsCycles, partWriter);
            try {
                shell.writeObject(whole);
                shell.flush();
            } catch (IOException | RuntimeException e) {
                if (shell.failure == null) {
                    throw e;
                }
            }
            if (shell.failure != null) {
                throw shell.failure;
            }
        } catch (IOException e) {
            throw new CopyException(whole.getClass(), "Its own serialization failed: " + e);
        }
    }

    @Override
    public void writeUnshared(@Nullable Object object) throws IOException {
        super.writeUnshared(
                object == null || object instanceof Class || staysInShell(object)
                        ? object
                        : new Wrapped(object, false));
    }

    private static boolean staysInShell(Object object) {
        return object instanceof String || object instanceof StackTraceElement || object instanceof StackTraceElement[];
    }

    @Override
    protected @Nullable Object replaceObject(@Nullable Object object) throws IOException {
        if (!isPastTheWhole) {
            isPastTheWhole = true;
            checkWritten(object);
            return object;
        }
        if (object == null || staysInShell(object)) {
            return object;
        }
        Wrapped wrapped = object instanceof Wrapped already ? already : new Wrapped(object, true);
        if (needsAnchor) {
            needsAnchor = false;
            return new Anchor(whole, wrapped);
        }
        Object part =
                whole instanceof Throwable ? SerializerContext.of(kryo).exceptionPart(wrapped.part) : wrapped.part;
        if (part == null) {
            return null;
        }
        try {
            flush();
            partWriter.write(part, wrapped.isShared);
        } catch (RuntimeException e) {
            failure = e instanceof CopyException refusal ? refusal.heldBy(whole, part) : e;
            throw e;
        }
        return new Slot(parts++);
    }

    /** {@code written} is the whole, or what its {@code writeReplace} gave. */
    private void checkWritten(@Nullable Object written) {
        if (written == null || written instanceof String) {
            SerializerContext.of(kryo).risks().noteChangeOfClass(whole, written);
            return;
        }
        SerialForm form = SerialForm.of(written.getClass());
        if (form.obstacle() != null) {
            throw new CopyException(whole.getClass(), form.obstacle());
        }
        if (!form.isResolved()) {
            SerializerContext.of(kryo).risks().noteChangeOfClass(whole, written);
        }
    }
}
