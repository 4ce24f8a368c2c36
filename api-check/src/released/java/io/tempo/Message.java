package io.tempo;

import org.jspecify.annotations.Nullable;

public record Message<T extends @Nullable Object>(ChareProxy source, Tag<T> tag, T value) {}
