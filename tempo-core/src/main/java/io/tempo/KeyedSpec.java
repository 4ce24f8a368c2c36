package io.tempo;

import static java.util.Objects.requireNonNull;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * The name and placement of a {@link Keyed keyed array}. It is immutable.
 *
 * @param <K> the keys
 */
public final class KeyedSpec<K> {
    private final String name;
    private final @Nullable Locator<? super K> locator;

    /**
     * Gives each key a position. Each node holds one range of positions, so keys with near positions mostly share a node.
     *
     * @param <K> the keys
     */
    @FunctionalInterface
    public interface Locator<K> extends Serializable {
        /** Must give the same position for the same key, on every node and in every run, and must not call Tempo. */
        long positionOf(K key);
    }

    private KeyedSpec(String name, @Nullable Locator<? super K> locator) {
        this.name = name;
        this.locator = locator;
    }

    /**
     * Describes an array whose keys are spread over the nodes by a stable hash. The name appears in errors, traces and
     * checkpoints. It must not be empty, and need not be unique.
     */
    public static <K> KeyedSpec<K> named(String name) {
        if (name.isEmpty()) {
            throw new IllegalArgumentException("A keyed array needs a name, but its name is empty.");
        }
        return new KeyedSpec<>(name, null);
    }

    /**
     * Places the elements by their positions. At first the nodes share the positions from 0 to {@link Long#MAX_VALUE}
     * evenly, and node 0 also has the negative ones. Load balancing then moves the boundaries to where the work is.
     */
    public KeyedSpec<K> locatedBy(Locator<? super K> locator) {
        return new KeyedSpec<>(name, requireNonNull(locator, "locator"));
    }

    /** Returns the name. */
    public String name() {
        return name;
    }

    /** Returns the locator, or null if the keys are hashed. */
    public @Nullable Locator<? super K> locator() {
        return locator;
    }
}
