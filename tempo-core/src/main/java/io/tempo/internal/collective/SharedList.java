package io.tempo.internal.collective;

import java.util.AbstractList;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.RandomAccess;
import org.jspecify.annotations.Nullable;

/**
 * A member's list of immutable values. It reads an array that all members share until it is first changed, so that an
 * allgather among P members takes memory in step with P, and not with its square.
 */
final class SharedList<T extends @Nullable Object> extends AbstractList<T> implements RandomAccess {
    private List<T> values;
    private boolean isOwn;

    @SuppressWarnings({"unchecked", "NullAway"}) // They are the members' Ts.
    SharedList(@Nullable Object[] shared) {
        this.values = (List<T>) Arrays.asList(shared);
    }

    private List<T> own() {
        if (!isOwn) {
            values = new ArrayList<>(values);
            isOwn = true;
        }
        return values;
    }

    @Override
    public int size() {
        return values.size();
    }

    @Override
    public T get(int index) {
        return values.get(index);
    }

    @Override
    public T set(int index, T value) {
        return own().set(index, value);
    }

    @Override
    public void add(int index, T value) {
        modCount++;
        own().add(index, value);
    }

    @Override
    public T remove(int index) {
        modCount++;
        return own().remove(index);
    }
}
