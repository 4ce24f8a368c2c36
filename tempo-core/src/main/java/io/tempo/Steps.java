package io.tempo;

import io.tempo.internal.chare.Recipe;
import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The code of an array's members, as a state and a step. Between two steps a member consists only of its state and its
 * unread messages, so Tempo can save it, restore it and move it to another node.
 *
 * <pre>{@code
 * Steps<double[], double[]> solver = Steps.of(1000, self -> firstGuess(self), (self, x, step) -> improve(self, x));
 * List<double[]> parts = tempo.compute(64, solver);
 * }</pre>
 *
 * <p>The state must be a value that could be sent. A step may make any Tempo call, but its {@code self}, splits,
 * {@link Pending}s, timers and watches are valid only until the step returns. The members synchronise after each step,
 * and they all end after the same step. Instances are immutable. Do not implement this interface: it will gain methods.
 *
 * @param <S> a member's state
 * @param <R> a member's result
 */
public interface Steps<S extends @Nullable Object, R extends @Nullable Object> {
    /**
     * Describes members that make their state with {@code start}, take {@code count} steps, and have their last state
     * as their result. A job that resumes from a checkpoint does not run {@code start}.
     */
    static <S extends @Nullable Object> Steps<S, S> of(long count, Computation<Member, S> start, Step<S> step) {
        return Recipe.<S>of(count, start, step);
    }

    /** Ends the steps early, as soon as the condition holds for the state of every member. */
    Steps<S, R> until(Condition<S> isDone);

    /** Computes each member's result from its last state. Without this, the result is the last state itself. */
    <T extends @Nullable Object> Steps<S, T> finish(Finish<S, T> finish);

    /**
     * Names the inputs that the state depends on, such as "size 1000". Tempo refuses to resume from a checkpoint that
     * was saved with another text.
     */
    Steps<S, R> describedAs(String inputs);

    /**
     * Lets the array resume from a checkpoint that has another member count. Each member then makes its state with
     * {@code resize}, and the steps go on from the checkpoint's step. With the same count, {@code resize} does not run.
     *
     * <p>Tempo still refuses another count if a saved member has an unread message, or if the array was saved together
     * with other stepped arrays because they send to each other.
     */
    Steps<S, R> resizedBy(Resize<S> resize);

    /** One step of one member. */
    @FunctionalInterface
    interface Step<S extends @Nullable Object> extends Serializable {
        /** Returns the next state, which may be the same object. Steps count from 0. */
        S run(Member self, S state, long step) throws Exception;
    }

    /** A test of one member's state. */
    @FunctionalInterface
    interface Condition<S extends @Nullable Object> extends Serializable {
        /** Must not call Tempo or change the state. */
        boolean holds(S state);
    }

    /** Makes a member's state from the states of a checkpoint that has another member count. */
    @FunctionalInterface
    interface Resize<S extends @Nullable Object> extends Serializable {
        /**
         * Returns the state of {@code self}. Like the start function, it may make any Tempo call. It runs again if the
         * job loses a node before the next checkpoint. Names that the old members had registered are not restored.
         *
         * @param saved the old members' states, by index. Each {@code get} blocks while it reads one state from disk, and
         *     returns a new copy that the caller owns, or throws {@link CheckpointException}. The list cannot be changed
         *     or sent, and is valid only until this function returns.
         */
        S run(Member self, List<S> saved) throws Exception;
    }

    /** What a member does after its last step. */
    @FunctionalInterface
    interface Finish<S extends @Nullable Object, R extends @Nullable Object> extends Serializable {
        /** May make any Tempo call. It runs again if the job loses a node before all members have finished. */
        R run(Member self, S state) throws Exception;
    }
}
