package io.tempo.internal.steps;

import java.io.IOException;
import java.io.Serializable;
import java.util.List;
import java.util.function.BinaryOperator;
import java.util.stream.Stream;

/**
 * One piece of work that the coordinator has every live node do. It is sent to the nodes, so a lambda must capture only
 * values that can be sent.
 */
public interface Phase<A> extends Serializable {
    /** Runs on a background strand, and may block. */
    A run(StepParticipants participants, BackgroundTask task) throws IOException;

    /**
     * Combines the answers of two groups of nodes, of which the first has the lower indices. It is sent with the phase,
     * and runs on the way to node 0. It must be associative, and change neither answer.
     */
    interface Combiner<A> extends BinaryOperator<A>, Serializable {
        static <E> Combiner<List<E>> concatenation() {
            return (first, second) ->
                    Stream.concat(first.stream(), second.stream()).toList();
        }
    }
}
