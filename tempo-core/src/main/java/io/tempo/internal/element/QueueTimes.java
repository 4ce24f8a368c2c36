package io.tempo.internal.element;

import io.tempo.internal.trace.Recorder;
import java.util.HashMap;
import java.util.Map;

/**
 * When each element of a {@link RunQueue} began to wait for a runner. That is when its call arrived, or else when its
 * previous call ended. It exists only in a job that is profiled or traced, so that an element needs no field for it.
 */
final class QueueTimes {
    private final Recorder recorder;
    private final Map<LocalElement, Long> sinceNanos = new HashMap<>();

    QueueTimes(Recorder recorder) {
        this.recorder = recorder;
    }

    /** An element that is added again, after a deferral, keeps its first time. */
    void add(LocalElement element) {
        sinceNanos.putIfAbsent(element, recorder.now());
    }

    /** Forgets an element, and returns when it was added. */
    long remove(LocalElement element) {
        Long since = sinceNanos.remove(element);
        return since != null ? since : recorder.now();
    }

    void clear() {
        sinceNanos.clear();
    }
}
