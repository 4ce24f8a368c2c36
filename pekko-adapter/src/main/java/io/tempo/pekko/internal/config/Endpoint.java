package io.tempo.pekko.internal.config;

import java.io.Serializable;

/** Where a node is reached: {@code port} is Pekko's, and {@code dataPort} the direct link's, or 0 if there is none. */
public record Endpoint(String host, int port, int dataPort) implements Serializable {
    @Override
    public String toString() {
        return host + ":" + port;
    }
}
