package io.tempo.internal.steps;

import io.tempo.internal.chare.Recipe;
import org.jspecify.annotations.Nullable;

/**
 * What every node needs to run the members of one stepped array.
 *
 * @param everySteps zero if the count of steps causes no checkpoints
 */
public record StepProgram(Recipe<@Nullable Object, @Nullable Object> recipe, boolean hasResult, long everySteps) {
    public boolean isCheckpointDue(long step) {
        return everySteps > 0 && step % everySteps == 0;
    }
}
