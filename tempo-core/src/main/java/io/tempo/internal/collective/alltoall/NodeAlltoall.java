package io.tempo.internal.collective.alltoall;

import io.tempo.internal.bulk.Region;
import io.tempo.internal.collective.base.Port;
import io.tempo.internal.settings.Algorithm;

/**
 * One node's side of an all-to-all. The node sends one message to every other rank, and only then receives one from
 * each. The methods are those of {@link Port} for step 0. The caller may use the next steps for further messages.
 */
public interface NodeAlltoall {
    static NodeAlltoall of(Port port, Algorithm algorithm) {
        return algorithm == Algorithm.BRUCK ? new BruckAlltoall(port) : new PairwiseAlltoall(port);
    }

    void post(int rank, Region into);

    void send(int rank, byte[]... parts);

    void sendArray(int rank, Region elements, byte[]... parts);

    Port.Received receive(int rank);
}
