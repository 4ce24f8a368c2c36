package io.tempo;

import org.jspecify.annotations.Nullable;

/**
 * A received message.
 *
 * @param source who sent it
 * @param tag the tag that it was sent under, with its key
 * @param value the receiver's own copy
 * @param <T> the value
 */
public record Message<T extends @Nullable Object>(ChareProxy source, Tag<T> tag, T value) {}
