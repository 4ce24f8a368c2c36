package io.tempo;

import static java.util.Objects.requireNonNull;

import java.io.Serializable;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * The name, placement and lifetime of a {@link Keyed keyed array}. It is immutable.
 *
 * @param <K> the keys
 */
public final class KeyedSpec<K> {
    private static final int LONGEST_STORED_NAME = 200;

    private final String name;
    private final @Nullable Locator<? super K> locator;
    private final boolean isStored;
    private final @Nullable Duration idleTimeout;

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

    private KeyedSpec(
            String name, @Nullable Locator<? super K> locator, boolean isStored, @Nullable Duration idleTimeout) {
        this.name = name;
        this.locator = locator;
        this.isStored = isStored;
        this.idleTimeout = idleTimeout;
    }

    /**
     * Describes an array whose keys are spread over the nodes by a stable hash. The name appears in errors, traces and
     * checkpoints. It must not be empty, and need not be unique unless the array is {@link #stored}.
     */
    public static <K> KeyedSpec<K> named(String name) {
        if (name.isEmpty()) {
            throw new IllegalArgumentException("A keyed array needs a name, but its name is empty.");
        }
        return new KeyedSpec<>(name, null, false, null);
    }

    /**
     * Places the elements by their positions. At first the nodes share the positions from 0 to {@link Long#MAX_VALUE}
     * evenly, and node 0 also has the negative ones. Load balancing then moves the boundaries to where the work is.
     */
    public KeyedSpec<K> locatedBy(Locator<? super K> locator) {
        return new KeyedSpec<>(name, requireNonNull(locator, "locator"), isStored, idleTimeout);
    }

    /**
     * Keeps each element's object in the database at {@code tempo.store.url}, under the array's name and its key. What a
     * call has changed is committed before its reply leaves, so the element outlives its node and its job. The factory runs
     * only for a key that the store lacks. It needs the dependency {@code io.tempo:tempo-store}.
     *
     * <p>If the database fails, the call throws a {@link TempoException} with the cause. A void method or a factory that
     * throws does not fail the array: that is logged, and the element is loaded again at its next call.
     *
     * @throws IllegalArgumentException if the name has more than 200 characters, or a control character
     */
    public KeyedSpec<K> stored() {
        if (name.length() > LONGEST_STORED_NAME
                || name.codePoints()
                        .anyMatch(c -> Character.isISOControl(c) || Character.getType(c) == Character.SURROGATE)) {
            throw new IllegalArgumentException("The name of a stored array must be text of at most "
                    + LONGEST_STORED_NAME + " characters, with no control character, but is \"" + name + "\".");
        }
        return new KeyedSpec<>(name, locator, true, idleTimeout);
    }

    /**
     * Lets go of an element that has had no call for this long, or up to a quarter longer. A {@link #stored} element leaves
     * memory, and its next call loads it again. Any other is removed, as by {@link Element#remove}.
     *
     * @throws IllegalArgumentException if the time is not positive
     */
    public KeyedSpec<K> idleAfter(Duration silence) {
        if (!silence.isPositive()) {
            throw new IllegalArgumentException("idleAfter needs a positive time, but got " + silence + ".");
        }
        return new KeyedSpec<>(name, locator, isStored, silence);
    }

    /** Tells whether the elements are {@link #stored}. */
    public boolean isStored() {
        return isStored;
    }

    /** Returns the time of {@link #idleAfter}, or null if idle elements stay. */
    public @Nullable Duration idleTimeout() {
        return idleTimeout;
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
