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
        Computation<Element<?, ?>, ?> factory) {
    /**
     * Takes the place of the factory if the array has options for which the outer record has no component.
     * Checkpoints can hold this record too, so its components must not change.
     *
     * @param storeId the {@link io.tempo.spi.Store#id} of the elements' store, or null if they are not stored
     * @param idleNanos 0 if the elements stay however long they are idle
     */
    record FactoryWithOptions(
            Computation<Element<?, ?>, ?> factory, @Nullable Long storeId, long idleNanos)
            implements Computation<Element<?, ?>, @Nullable Object> {
        @Override
        public @Nullable Object run(Element<?, ?> self) throws Exception {
            return factory.run(self);
        }
    }

    /** Returns the id of the store that holds the elements, or null if they are not stored. */
    @Nullable
    Long storeId() {
        return factory instanceof FactoryWithOptions options ? options.storeId() : null;
    }

    public boolean isStored() {
        return storeId() != null;
    }

    /** Returns 0 if idle elements stay. */
    long idleNanos() {
        return factory instanceof FactoryWithOptions options ? options.idleNanos() : 0;
    }
}
