package io.tempo.internal.steps;

import io.tempo.internal.chare.Recipe;
import org.jspecify.annotations.Nullable;

/**
 * What every node needs to run the members of one stepped array.
 *
 * @param everySteps a checkpoint is due at each multiple of this many steps; zero turns that off
 */
public record StepProgram(Recipe<@Nullable Object, @Nullable Object> recipe, boolean hasResult, long everySteps) {
    public boolean isCheckpointDue(long step) {
        return everySteps > 0 && step % everySteps == 0;
    }
}
