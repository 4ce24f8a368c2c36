package io.tempo.internal.checkpoint;

import java.io.IOException;

/** A checkpoint is not as it was written. The message completes "It is damaged: ...". */
public final class DamageException extends IOException {
    public DamageException(String message) {
        super(message);
    }
}
