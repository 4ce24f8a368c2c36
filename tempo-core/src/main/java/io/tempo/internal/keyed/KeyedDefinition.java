package io.tempo.internal.keyed;

import io.tempo.Computation;
import io.tempo.Element;
import io.tempo.KeyedSpec;
import org.jspecify.annotations.Nullable;

/**
 * What the program has said about a keyed array. Checkpoints can hold this record, so its components must not change.
 *
 * @param locator null if the keys are hashed
 */
public record KeyedDefinition(
        String name,
        Class<?> type,
        KeyedSpec.@Nullable Locator<Object> locator,
        Computation<Element<?, ?>, ?> factory) {}
