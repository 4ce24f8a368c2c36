package io.tempo;

import org.jspecify.annotations.Nullable;

/**
 * The news that {@link Chare#watch} asked for.
 *
 * @param proxy what was watched
 * @param cause what it threw, or null if it returned or was stopped
 */
public record Ended(TempoProxy proxy, @Nullable Throwable cause) {}
