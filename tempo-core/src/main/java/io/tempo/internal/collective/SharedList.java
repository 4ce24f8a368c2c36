package io.tempo.internal.collective;

import java.util.AbstractList;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.RandomAccess;
import org.jspecify.annotations.Nullable;

/**
 * One member's result of an allgather of immutable values. All members read one array, and a member copies it only when
 * it changes its list. So an allgather among P members takes O(P) memory, and not O(P * P). Checkpoints hold this
 * class's name and fields.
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
