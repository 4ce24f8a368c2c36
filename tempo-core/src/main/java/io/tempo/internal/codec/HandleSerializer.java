package io.tempo.internal.codec;

import static java.util.Objects.requireNonNull;

import com.esotericsoftware.kryo.Kryo;
import com.esotericsoftware.kryo.Serializer;
import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import io.tempo.internal.codec.serializer.CopyException;
import io.tempo.internal.codec.value.Exportable;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Writes an {@link Exportable} object as its handle. It belongs to one Kryo, and refuses the object if that has no handles. */
final class HandleSerializer extends Serializer<Exportable> {
    private final @Nullable Handles handles;
    private final boolean isTrial;

    /** The handles in the current value, or in a trial the objects themselves. */
    private final List<Object> written = new ArrayList<>(0);

    private HandleSerializer(@Nullable Handles handles, boolean isTrial) {
        this.handles = handles;
        this.isTrial = isTrial;
    }

    static HandleSerializer of(@Nullable Handles handles) {
        return new HandleSerializer(handles, false);
    }

    /** Reading a handle has effects on other nodes, so a trial copy gets the object itself. */
    static HandleSerializer forTrial() {
        return new HandleSerializer(null, true);
    }

    @Override
    public void write(Kryo kryo, Output output, Exportable object) {
        Object handle = isTrial ? (Object) written.size() : handles == null ? null : handles.handleOf(object);
        if (handle == null) {
            throw new CopyException(object.getClass(), object.copyAdvice());
        }
        written.add(isTrial ? object : handle);
        kryo.writeClassAndObject(output, handle);
    }

    @Override
    public Exportable read(Kryo kryo, Input input, Class<? extends Exportable> type) {
        Object handle = kryo.readClassAndObject(input);
        return isTrial
                ? (Exportable) written.get((Integer) handle)
                : requireNonNull(handles).objectOf(handle);
    }

    /** Ends one value, whose bytes are {@code encoded}. */
    void finish(byte[] encoded) {
        if (!written.isEmpty()) {
            if (handles != null) {
                handles.onEncoded(encoded, List.copyOf(written));
            }
            written.clear();
        }
    }
}
