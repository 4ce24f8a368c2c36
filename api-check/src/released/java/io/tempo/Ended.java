package io.tempo;

import org.jspecify.annotations.Nullable;

public record Ended(TempoProxy proxy, @Nullable Throwable cause) {}
