package io.tempo.internal.steps;

import io.tempo.Steps;
import io.tempo.internal.chare.Recipe;
import io.tempo.internal.chare.ResizableRecipe;
import org.jspecify.annotations.Nullable;

/**
 * What every node needs to run the members of one stepped array.
 *
 * @param resize the function of {@link Steps#resizedBy}, or null
 * @param everySteps a checkpoint is due at each multiple of this many steps; zero turns that off
 */
public record StepProgram(
        Recipe<@Nullable Object, @Nullable Object> recipe,
        Steps.@Nullable Resize<@Nullable Object> resize,
        boolean hasResult,
        long everySteps) {
    @SuppressWarnings("unchecked") // Each function of a recipe gets only the states that the others made.
    public static StepProgram of(Steps<?, ?> steps, boolean hasResult, long everySteps) {
        return switch ((Steps<@Nullable Object, @Nullable Object>) steps) {
            case Recipe<@Nullable Object, @Nullable Object> plain ->
                new StepProgram(plain, null, hasResult, everySteps);
            case ResizableRecipe<@Nullable Object, @Nullable Object> resizable ->
                new StepProgram(resizable.recipe(), resizable.resize(), hasResult, everySteps);
            default ->
                throw new IllegalArgumentException("Steps come from Steps.of, and cannot be a "
                        + steps.getClass().getName() + ".");
        };
    }

    public boolean isCheckpointDue(long step) {
        return everySteps > 0 && step % everySteps == 0;
    }
}
