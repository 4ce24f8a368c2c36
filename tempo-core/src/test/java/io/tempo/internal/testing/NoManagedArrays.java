package io.tempo.internal.testing;

import io.tempo.internal.address.Id;
import io.tempo.internal.chare.ArrayManager;
import io.tempo.internal.job.Outcome;
import io.tempo.internal.sync.Signal;

/** The array manager of a job that has no stepped arrays. */
final class NoManagedArrays implements ArrayManager {
    @Override
    public boolean manages(Id creation) {
        return false;
    }

    @Override
    public Signal<Outcome> ending(Id array) {
        throw new AssertionError(array + " is not managed.");
    }

    @Override
    public void stop(Id array) {
        throw new AssertionError(array + " is not managed.");
    }

    @Override
    public boolean isHoldingMessages() {
        return false;
    }

    @Override
    public Signal<Outcome> behindHeldMessages(Id creation, Signal<Outcome> ending) {
        return ending;
    }
}
