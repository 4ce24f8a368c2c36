package io.tempo.contract.generator;

import java.util.Comparator;
import java.util.List;

/**
 * What a run of a generated program gave.
 *
 * @param values each member's last value
 * @param reports what the members told the chares outside, sorted
 * @param firstSteps the step at which each array began
 * @param begunAtNanos when the job became able to recover from a loss
 * @param finishedAtNanos when the main chare had all values
 */
record Result(List<Long> values, List<Report> reports, List<Long> firstSteps, long begunAtNanos, long finishedAtNanos) {
    record Report(int array, long step, int member, String kind, long value) {
        static final Comparator<Report> ORDER = Comparator.comparing(Report::toString);
    }

    /** Returns the reports to expect from a job whose arrays begin at the given steps. */
    List<Report> reportsFrom(List<Long> steps) {
        return reports.stream()
                .filter(report -> report.step >= steps.get(report.array))
                .toList();
    }
}
