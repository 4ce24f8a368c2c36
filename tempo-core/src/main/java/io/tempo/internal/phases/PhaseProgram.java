package io.tempo.internal.phases;

import io.tempo.Computation;
import io.tempo.Phases;
import io.tempo.Steps;
import io.tempo.Tempo;
import org.jspecify.annotations.Nullable;

/** The parts of a {@link Phases}. */
public record PhaseProgram<S extends @Nullable Object>(
        long count, Computation<Tempo, S> start, Phases.Phase<S> phase, Steps.Condition<S> isDone, String inputs) {

    /** Runs such programs. {@link Tempo#compute(Phases)} reaches the main chare through this. */
    public interface Host {
        <S extends @Nullable Object> S run(PhaseProgram<S> program);
    }

    /** A lambda's own class has another name in every run, but the class that it is written in does not. */
    String name() {
        return phase.getClass().getNestHost().getName();
    }
}
