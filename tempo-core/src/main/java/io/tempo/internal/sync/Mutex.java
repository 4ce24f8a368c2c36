package io.tempo.internal.sync;

/** A lock that can be held across waits and threads. It is granted in the order of the requests. */
public final class Mutex {
    /** Fires when the latest request has been released. Guarded by this. */
    private Signal<Boolean> lastRelease = Signal.fired(true);

    /**
     * Fires, once the caller has the lock, with the action that releases it. A caller that stops waiting must still run that
     * action when it comes.
     */
    public Signal<Runnable> acquire() {
        Signal<Boolean> release = new Signal<>();
        Signal<Boolean> before;
        synchronized (this) {
            before = lastRelease;
            lastRelease = release;
        }
        return before.map(released -> () -> release.fire(true));
    }
}
