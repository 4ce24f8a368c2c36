package io.tempo.cli.report.analysis;

import io.tempo.cli.report.graph.Buckets;
import io.tempo.cli.report.graph.Events;
import java.util.stream.IntStream;

/**
 * The time in which the main chare was outside Tempo calls, and no chare worked. While chares work, it may only be waiting for
 * them in a way that no trace shows, as in a future's {@code join}.
 */
final class SerialTime {
    private SerialTime() {}

    static long of(Events events, int main) {
        int[] working = Buckets.sorted(
                        IntStream.range(0, events.size())
                                .filter(event -> !events.isHosted(event) && events.own(event) > 0),
                        event -> startOfWork(events, event))
                .toArray();
        long serialNanos = 0;
        long busyUntil = 0;
        int next = 0;
        for (int event = events.firstOf(main); event < events.limitOf(main); event++) {
            long endNanos = startOfWork(events, event) + events.held(event);
            busyUntil = Math.max(busyUntil, startOfWork(events, event));
            for (; next < working.length && startOfWork(events, working[next]) < endNanos; next++) {
                int other = working[next];
                serialNanos += Math.max(0, startOfWork(events, other) - busyUntil);
                busyUntil =
                        Math.max(busyUntil, startOfWork(events, other) + events.preempted[other] + events.own(other));
            }
            serialNanos += Math.max(0, endNanos - busyUntil);
        }
        return serialNanos;
    }

    private static long startOfWork(Events events, int event) {
        return events.start[event] - events.held(event);
    }
}
