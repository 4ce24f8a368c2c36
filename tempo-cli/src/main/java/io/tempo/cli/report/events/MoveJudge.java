package io.tempo.cli.report.events;

import static io.tempo.cli.report.trace.Trace.START;
import static java.util.Objects.requireNonNull;

import io.tempo.cli.report.events.MoveEffect.Verdict;
import io.tempo.cli.report.trace.JobEvent;
import io.tempo.cli.report.trace.JobEvent.Kind;
import io.tempo.cli.report.trace.Search;
import io.tempo.cli.report.trace.Trace;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Judges the moves of one array. A <i>change</i> is an event that gives the array another placement. Each move is judged by
 * the time back to the change before it, and the time up to the change after it.
 */
final class MoveJudge {
    private final Trace trace;
    private final List<JobEvent> changes;

    /** Null for a stepped array. */
    private final @Nullable CallTimes calls;

    /** For a stepped array, the steps before each change, and then those after the last one. */
    private final List<StepTimes> steps;

    /** Until then, a node whose events are lost may have run some of the calls. */
    private final long lastLossNanos;

    /** @param events all of the job's, in the order of their starts */
    MoveJudge(Trace trace, List<JobEvent> events, int group, boolean isKeyed) {
        this.trace = trace;
        changes =
                events.stream().filter(event -> isChange(event, group, isKeyed)).toList();
        calls = isKeyed ? new CallTimes(trace, group) : null;
        steps = isKeyed ? List.of() : stepsOf(group);
        lastLossNanos = trace.header().lostNodes().stream()
                .mapToLong(lost -> events.stream()
                        .filter(event ->
                                event.kind() == Kind.LOSS && event.nodes().contains(lost))
                        .mapToLong(JobEvent::startNanos)
                        .findFirst()
                        .orElse(Long.MAX_VALUE))
                .max()
                .orElse(Long.MIN_VALUE);
    }

    private static boolean isChange(JobEvent event, int group, boolean isKeyed) {
        return switch (event.kind()) {
            case MOVE -> event.group() == group;
            case RECOVERY, RESUME -> isKeyed ? event.array() == null : event.group() == group;
            case LOSS -> isKeyed;
            case CHECKPOINT, JOIN, LEAVE -> false;
        };
    }

    private List<StepTimes> stepsOf(int group) {
        List<StepTimes> all =
                Stream.generate(StepTimes::new).limit(changes.size() + 1L).toList();
        for (int run = 0; run < trace.runs().size(); run++) {
            if (trace.chares().get(trace.chareOf(trace.runs(), run)).group() == group) {
                long startNanos = trace.runs().get(run, START);
                int next = Search.firstWhere(
                        0, changes.size(), at -> changes.get(at).startNanos() > startNanos);
                all.get(next).addRun(trace, run);
            }
        }
        return all;
    }

    MoveEffect effectOf(JobEvent move) {
        // What follows a loss differs by a whole node, and not only by the move.
        if (requireNonNull(move.move()).reason().equals("loss")
                || (calls != null && move.startNanos() < lastLossNanos)) {
            return MoveEffect.UNKNOWN;
        }
        int at = changes.indexOf(move);
        long fromNanos = at == 0 ? 0 : changes.get(at - 1).endNanos();
        long toNanos = at + 1 < changes.size() ? changes.get(at + 1).startNanos() : trace.endNanos();
        MoveEffect effect = calls != null
                ? calls.effectOf(move, fromNanos, toNanos)
                : MoveEffect.of(steps.get(at).last(), steps.get(at + 1).first(), move.durationNanos());
        return effect.verdict() == Verdict.TOO_FEW && trace.wholeNanos() < toNanos ? MoveEffect.UNKNOWN : effect;
    }
}
