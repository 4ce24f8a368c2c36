package io.tempo.internal.drain;

import io.tempo.internal.team.Rendezvous;
import io.tempo.spi.Wait;

/**
 * The wait of a member that has nothing to handle in a drain. Any chare can end it with a message. So unlike the wait in
 * another collective, it is never part of a cycle.
 */
public record DrainWait(Rendezvous call) implements Wait {
    @Override
    public String describe() {
        return call.describe();
    }
}
