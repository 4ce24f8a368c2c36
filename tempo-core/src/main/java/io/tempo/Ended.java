package io.tempo;

import org.jspecify.annotations.Nullable;

/**
 * The message that {@link Chare#watch} sends when the watched chare or collection has ended.
 *
 * @param proxy what was watched
 * @param cause what it threw, or null if it returned or was stopped
 */
public record Ended(TempoProxy proxy, @Nullable Throwable cause) {}
