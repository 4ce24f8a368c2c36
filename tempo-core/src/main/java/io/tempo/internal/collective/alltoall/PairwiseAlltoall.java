package io.tempo.internal.collective.alltoall;

import io.tempo.internal.bulk.Region;
import io.tempo.internal.collective.base.Port;

/**
 * All-to-all with one message between each two nodes. Each byte travels once, so it suits long values and few nodes.
 *
 * <pre>
 * time      latency + (n - 1) * overhead + a node's bytes / bandwidth
 * messages  n * (n - 1), for n nodes
 * </pre>
 *
 * For short values on many nodes see {@link BruckAlltoall}.
 */
record PairwiseAlltoall(Port port) implements NodeAlltoall {
    @Override
    public void post(int rank, Region into) {
        port.post(rank, 0, into);
    }

    @Override
    public void send(int rank, byte[]... parts) {
        port.send(rank, 0, parts);
    }

    @Override
    public void sendArray(int rank, Region elements, byte[]... parts) {
        port.sendArray(rank, 0, elements, parts);
    }

    @Override
    public Port.Received receive(int rank) {
        return port.receiveArray(rank, 0);
    }
}
