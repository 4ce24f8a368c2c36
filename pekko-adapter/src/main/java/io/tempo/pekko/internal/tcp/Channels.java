package io.tempo.pekko.internal.tcp;

import java.io.Closeable;
import java.io.IOException;

/** Closes sockets whose errors no longer matter. */
final class Channels {
    private Channels() {}

    @SuppressWarnings("EmptyCatch") // The descriptor is released even if close throws.
    static void closeQuietly(Closeable channel) {
        try {
            channel.close();
        } catch (IOException ignored) {
        }
    }
}
