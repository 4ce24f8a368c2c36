package io.tempo.internal.chare;

import static java.util.Objects.requireNonNull;

import io.tempo.Computation;
import io.tempo.Member;
import io.tempo.Steps;
import org.jspecify.annotations.Nullable;

/**
 * The implementation of {@link Steps}. It checks and holds the functions that the members of a stepped array run,
 * and travels with them to every node. It also gives the {@link #program} and the inputs by which a resume recognises
 * its own checkpoints. Checkpoints can hold its lambdas, so it must keep its name and package.
 *
 * @param last the finish function
 * @param inputs the text of {@link #describedAs}
 */
public record Recipe<S extends @Nullable Object, R extends @Nullable Object>(
        long count,
        Computation<Member, S> start,
        Steps.Step<S> step,
        Steps.Condition<S> isDone,
        Steps.Finish<S, R> last,
        String inputs)
        implements Steps<S, R> {
    public static <S extends @Nullable Object> Steps<S, S> of(
            long count, Computation<Member, S> start, Steps.Step<S> step) {
        if (count < 0) {
            throw new IllegalArgumentException("The number of steps must be 0 or more, but is " + count + ".");
        }
        return new Recipe<S, S>(
                count,
                requireNonNull(start, "start"),
                requireNonNull(step, "step"),
                state -> false,
                (self, state) -> state,
                "");
    }

    @Override
    public Steps<S, R> until(Steps.Condition<S> condition) {
        return new Recipe<S, R>(count, start, step, requireNonNull(condition, "isDone"), last, inputs);
    }

    @Override
    public <T extends @Nullable Object> Steps<S, T> finish(Steps.Finish<S, T> finish) {
        return new Recipe<S, T>(count, start, step, isDone, requireNonNull(finish, "finish"), inputs);
    }

    @Override
    public Steps<S, R> describedAs(String text) {
        return new Recipe<S, R>(count, start, step, isDone, last, requireNonNull(text, "inputs"));
    }

    @Override
    public Steps<S, R> resizedBy(Steps.Resize<S> resize) {
        return new ResizableRecipe<S, R>(this, resize);
    }

    /** A lambda's own class has another name in every run, but the class that it is written in does not. */
    public String program() {
        return step.getClass().getNestHost().getName();
    }
}
