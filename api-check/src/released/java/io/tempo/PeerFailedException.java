package io.tempo;

import org.jspecify.annotations.Nullable;

public class PeerFailedException extends TempoException {
    public PeerFailedException(String message, TempoProxy proxy, @Nullable Throwable cause) {
        super(message);
    }

    public TempoProxy proxy() {
        throw null;
    }
}
