package io.tempo;

import static java.util.Objects.requireNonNull;

import io.tempo.internal.phases.PhaseProgram;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * The main chare's code as a state and a phase. After each phase Tempo waits for quiescence, and there it can save the
 * state together with every keyed array and shared value. So a message-driven program gets checkpoints, resumes on any
 * number of nodes, and recovers from the loss of a worker.
 *
 * <pre>{@code
 * Keyed<Long, Cell> result = tempo.compute(Phases.of(1000, self -> makeCells(self), (self, cells, phase) -> {
 *     cells.all().advance();
 *     return cells;
 * }));
 * }</pre>
 *
 * <p>The state must be a value that could be sent, and everything that a later phase needs must be in it or in a keyed
 * array. The timers and watches that the main chare starts in a phase end with that phase. Instances are immutable.
 *
 * @param <S> the state
 * @see Tempo#compute(Phases)
 */
public final class Phases<S extends @Nullable Object> {
    private final long count;
    private final Computation<Tempo, S> start;
    private final Phase<S> phase;
    private final Steps.Condition<S> isDone;
    private final String inputs;

    /**
     * One phase of the main chare.
     *
     * @param <S> the state
     */
    @FunctionalInterface
    public interface Phase<S extends @Nullable Object> extends Serializable {
        /**
         * Returns the next state, which may be the same object. Phases count from 0. If a worker is lost, Tempo's calls
         * throw {@link ChareStoppedError} to unwind this method, and earlier phases may then run again.
         */
        S run(Tempo self, S state, long phase) throws Exception;
    }

    private Phases(long count, Computation<Tempo, S> start, Phase<S> phase, Steps.Condition<S> isDone, String inputs) {
        this.count = count;
        this.start = start;
        this.phase = phase;
        this.isDone = isDone;
        this.inputs = inputs;
    }

    /**
     * Describes a program that makes its state with {@code start} and then runs {@code count} phases. A job that resumes
     * from a checkpoint does not run {@code start}.
     */
    public static <S extends @Nullable Object> Phases<S> of(long count, Computation<Tempo, S> start, Phase<S> phase) {
        if (count < 0) {
            throw new IllegalArgumentException("The number of phases must be 0 or more, but is " + count + ".");
        }
        return new Phases<S>(count, requireNonNull(start, "start"), requireNonNull(phase, "phase"), state -> false, "");
    }

    /** Ends the phases early, as soon as the condition holds for the state. It is tested before each phase. */
    public Phases<S> until(Steps.Condition<S> condition) {
        return new Phases<S>(count, start, phase, requireNonNull(condition, "condition"), inputs);
    }

    /** As {@link Steps#describedAs}. */
    public Phases<S> describedAs(String inputs) {
        return new Phases<S>(count, start, phase, isDone, requireNonNull(inputs, "inputs"));
    }

    PhaseProgram<S> program() {
        return new PhaseProgram<S>(count, start, phase, isDone, inputs);
    }
}
