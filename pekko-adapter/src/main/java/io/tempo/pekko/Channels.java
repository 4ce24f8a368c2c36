package io.tempo.pekko;

import java.io.Closeable;
import java.io.IOException;

/** For sockets that are given up. */
final class Channels {
    private Channels() {}

    @SuppressWarnings("EmptyCatch") // The descriptor is released even when close throws, and nothing else is wanted.
    static void closeQuietly(Closeable channel) {
        try {
            channel.close();
        } catch (IOException ignored) {
        }
    }
}
