package io.tempo.internal.stored;

/** Says that the store could not be asked for an element's row. It never reaches the program. */
public final class ReadFailedException extends Exception {
    private final StoreResult<?> result;

    ReadFailedException(StoreResult<?> result) {
        super(result.problem(), null, false, false);
        this.result = result;
    }

    public StoreResult<?> result() {
        return result;
    }
}
