package io.tempo.internal.task;

import java.io.IOException;
import java.io.Serializable;
import java.util.List;
import java.util.function.BinaryOperator;
import java.util.stream.Stream;

/**
 * A piece of work that one node has many nodes do. It is sent to them, so a lambda must capture only values that can be
 * sent.
 *
 * @param <P> the part of each node that it works on
 * @param <A> its answer
 */
public interface NodeTask<P, A> extends Serializable {
    /** Runs on a background strand, and may block. */
    A run(P part, BackgroundTask task) throws IOException;

    /** A task with no answer. */
    interface Action<P> extends Serializable {
        void run(P part, BackgroundTask task) throws IOException;
    }

    /**
     * Combines the answers of two groups of nodes, of which the first has the lower indices. It is sent with the task,
     * and runs on the way back. It must be associative, and change neither answer.
     */
    interface Combiner<A> extends BinaryOperator<A>, Serializable {
        static <E> Combiner<List<E>> concatenation() {
            return (first, second) ->
                    Stream.concat(first.stream(), second.stream()).toList();
        }
    }
}
