package io.tempo.internal.codec;

import io.tempo.internal.codec.value.Exportable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Turns one node's {@link Exportable} objects into handles, and the handles that reach it into objects. No method may block. */
public interface Handles {
    /** Returns a value that the codec can copy, or null if this object must stay on its node. */
    @Nullable
    Object handleOf(Exportable object);

    /** Says that {@code encoded} is complete, and holds these handles. */
    void onEncoded(byte[] encoded, List<Object> handles);

    /** Returns a new object that stands for the one of the handle. */
    Exportable objectOf(Object handle);
}
