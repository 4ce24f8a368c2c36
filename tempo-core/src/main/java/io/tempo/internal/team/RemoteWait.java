package io.tempo.internal.team;

import io.tempo.spi.Wait;

/** The wait of a collective call's leader for a message from another node. */
public record RemoteWait(Rendezvous call, int awaitedNode) implements Wait {
    @Override
    public String describe() {
        return call.describe();
    }
}
