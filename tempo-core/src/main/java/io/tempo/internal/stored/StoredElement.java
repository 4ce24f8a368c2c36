package io.tempo.internal.stored;

import io.tempo.internal.element.CachedObject;
import io.tempo.internal.sync.Signal;
import io.tempo.spi.Store;
import org.jspecify.annotations.Nullable;

/** The object of a stored element while it is in memory. Only the runner of the element's call uses it. */
public final class StoredElement implements CachedObject {
    private final Object object;
    final RowWriter row;

    /** The object's encoding after its last call. It is null until an object from the factory is first saved. */
    byte @Nullable [] state;

    StoredElement(Object object, RowWriter row, byte @Nullable [] state) {
        this.object = object;
        this.row = row;
        this.state = state;
    }

    @Override
    public Object object() {
        return object;
    }

    /** Tells whether the store has a row for it. */
    public boolean isInStore() {
        return row.version() != Store.NO_ROW;
    }

    /** Fires when all that was saved so far is committed, or some of it has failed. */
    public Signal<StoreResult<Boolean>> lastCommit() {
        return row.lastCommit();
    }
}
