package io.tempo.simulator;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/**
 * The spans in which nodes compute slowly. All are known from the start, so work that a span covers only in part is slow
 * only in that part. Where spans overlap, their factors multiply.
 */
final class Slowdowns {
    private final List<Span> spans = new CopyOnWriteArrayList<>();

    private record Span(int node, long fromNanos, long untilNanos, double factor) {}

    void add(int node, long fromNanos, long lastsNanos, double factor) {
        spans.add(new Span(node, fromNanos, fromNanos + Math.min(lastsNanos, Long.MAX_VALUE - fromNanos), factor));
    }

    /** Returns how long a core of the node takes for work that it begins at {@code startNanos}. */
    long durationNanos(int node, long startNanos, long workNanos) {
        long atNanos = startNanos;
        long leftNanos = workNanos;
        while (leftNanos > 0 && atNanos < Long.MAX_VALUE) {
            double factor = 1;
            long changeNanos = Long.MAX_VALUE;
            for (Span span : spans) {
                if (span.node == node && atNanos < span.untilNanos) {
                    boolean hasBegun = span.fromNanos <= atNanos;
                    factor *= hasBegun ? span.factor : 1;
                    changeNanos = Math.min(changeNanos, hasBegun ? span.untilNanos : span.fromNanos);
                }
            }
            long neededNanos = factor == 1 ? leftNanos : Math.round(leftNanos * factor);
            if (neededNanos <= changeNanos - atNanos) {
                return atNanos - startNanos + neededNanos;
            }
            leftNanos -= Math.round((changeNanos - atNanos) / factor);
            atNanos = changeNanos;
        }
        return atNanos - startNanos;
    }
}
