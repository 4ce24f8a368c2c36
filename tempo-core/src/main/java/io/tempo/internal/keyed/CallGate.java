package io.tempo.internal.keyed;

import io.tempo.internal.bulk.Stripes;
import io.tempo.internal.sync.Signal;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Lets one node's calls to one keyed array through, or holds them back in order while elements move or are saved. A sender
 * never waits here.
 */
final class CallGate {
    /*
     * A sender reads the ranges and sends under the lock of its stripe. Closing passes through every stripe, so afterwards
     * no sender is between those two steps.
     */

    private final Object[] stripes =
            Stream.generate(Object::new).limit(Stripes.COUNT).toArray();
    private volatile @Nullable Signal<Boolean> opening;

    // Guarded by this.
    private final Queue<BooleanSupplier> held = new ArrayDeque<>(0);

    /** Returns null while the gate is open. */
    @Nullable
    Signal<Boolean> opening() {
        return opening;
    }

    /**
     * Runs {@code send} now, or else when the gate opens, and returns false if it has sent nothing. A send that is not
     * encoded is never held back, since it may turn out to need encoding, and that can throw.
     */
    boolean pass(boolean isEncoded, BooleanSupplier send) {
        synchronized (stripes[Stripes.ofCurrentThread()]) {
            if (opening != null) {
                synchronized (this) {
                    if (opening != null) {
                        return isEncoded && held.add(send);
                    }
                }
            }
            return send.getAsBoolean();
        }
    }

    void pass(Runnable encodedSend) {
        pass(true, () -> {
            encodedSend.run();
            return true;
        });
    }

    void close() {
        synchronized (this) {
            if (opening == null) {
                opening = new Signal<>();
            }
        }
        for (Object stripe : stripes) {
            synchronized (stripe) {
                // Taking the lock is the point: it waits for a sender that has found the gate open.
            }
        }
    }

    /** Sends what was held back. It does nothing if the gate is open. */
    void open() {
        Signal<Boolean> opened;
        synchronized (this) {
            for (BooleanSupplier send = held.poll(); send != null; send = held.poll()) {
                // It is encoded, so it is sent.
                boolean unused = send.getAsBoolean();
            }
            opened = opening;
            opening = null;
        }
        if (opened != null) {
            opened.fire(true);
        }
    }
}
