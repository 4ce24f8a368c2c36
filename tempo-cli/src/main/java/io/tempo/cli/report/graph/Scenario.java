package io.tempo.cli.report.graph;

import java.util.function.IntToDoubleFunction;

/** What is different in a {@link Replay}. Each method gets an event and a recorded time, and returns the time to use. */
public interface Scenario {
    Scenario AS_RECORDED = new Scenario() {};

    /** Returns a scenario in which the own and the preempted time of each event are multiplied by a factor. */
    static Scenario scaling(IntToDoubleFunction factorOf) {
        return new Scenario() {
            @Override
            public long own(int event, long nanos) {
                return Math.round((double) nanos * factorOf.applyAsDouble(event));
            }

            @Override
            public long preempted(int event, long nanos) {
                return own(event, nanos);
            }
        };
    }

    /** For the computing before an event, and for a sleep. */
    default long own(int event, long nanos) {
        return nanos;
    }

    default long preempted(int event, long nanos) {
        return nanos;
    }

    /** For the time that a wait spent in the network. */
    default long network(int wait, long nanos) {
        return nanos;
    }

    /** For the time from the creation of a chare until its start, which on a new node is mostly spent loading classes. */
    default long startup(int event, long nanos) {
        return nanos;
    }

    default boolean hasCoreForEachChare() {
        return false;
    }
}
