package io.tempo.internal.element;

import io.tempo.internal.trace.Recorder;
import java.util.HashMap;
import java.util.Map;

/**
 * When each element of a {@link RunQueue} began to wait for a runner. That is when nothing else held its call back: not its
 * previous call, a broadcast that other nodes still lacked, or a pause. It exists only in a job that is profiled or traced,
 * so that an element needs no field for it.
 */
final class QueueTimes {
    private final Recorder recorder;
    private final Map<LocalElement, Long> sinceNanos = new HashMap<>();
    private long restartedNanos;

    QueueTimes(Recorder recorder) {
        this.recorder = recorder;
    }

    void add(LocalElement element) {
        sinceNanos.put(element, recorder.now());
    }

    void restartAll() {
        restartedNanos = recorder.now();
    }

    /** Forgets an element, and returns when it was added. */
    long remove(LocalElement element) {
        Long since = sinceNanos.remove(element);
        return since != null ? Math.max(since, restartedNanos) : recorder.now();
    }

    void clear() {
        sinceNanos.clear();
    }
}
