package io.tempo.internal.chare;

import static java.util.Objects.requireNonNull;

import io.tempo.Steps;
import org.jspecify.annotations.Nullable;

/** A {@link Recipe} with the function of {@link Steps#resizedBy}. Checkpoints hold recipes, so those cannot gain a field. */
public record ResizableRecipe<S extends @Nullable Object, R extends @Nullable Object>(
        Recipe<S, R> recipe, Steps.Resize<S> resize) implements Steps<S, R> {
    public ResizableRecipe {
        requireNonNull(resize, "resize");
    }

    @Override
    public Steps<S, R> until(Steps.Condition<S> isDone) {
        return recipe.until(isDone).resizedBy(resize);
    }

    @Override
    public <T extends @Nullable Object> Steps<S, T> finish(Steps.Finish<S, T> finish) {
        return recipe.<T>finish(finish).resizedBy(resize);
    }

    @Override
    public Steps<S, R> describedAs(String inputs) {
        return recipe.describedAs(inputs).resizedBy(resize);
    }

    @Override
    public Steps<S, R> resizedBy(Steps.Resize<S> other) {
        return recipe.resizedBy(other);
    }
}
