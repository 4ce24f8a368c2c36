package io.tempo.internal.resize;

import io.tempo.internal.codec.value.NodeBound;
import java.util.AbstractList;
import java.util.Objects;
import java.util.RandomAccess;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** The list that one call of a resize function gets. It is closed afterwards, since the checkpoint will be deleted. */
final class SavedStates extends AbstractList<@Nullable Object> implements RandomAccess, NodeBound, AutoCloseable {
    private final int size;
    private final IntFunction<@Nullable Object> reader;
    private volatile boolean isClosed;

    SavedStates(int size, IntFunction<@Nullable Object> reader) {
        this.size = size;
        this.reader = reader;
    }

    @Override
    public @Nullable Object get(int index) {
        if (isClosed) {
            throw new IllegalStateException(
                    "The saved states can be read only until the function of Steps.resizedBy returns. " + copyAdvice());
        }
        return reader.apply(Objects.checkIndex(index, size));
    }

    @Override
    public int size() {
        return size;
    }

    @Override
    public void close() {
        isClosed = true;
    }

    @Override
    public String copyAdvice() {
        return "Take the states that you need out of the list, and keep or send those.";
    }
}
