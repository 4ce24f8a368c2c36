package io.tempo.pekko.internal.standalone;

import io.tempo.pekko.internal.config.Endpoint;
import io.tempo.pekko.internal.wire.Fault;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a {@link StandaloneWire} needs from whatever has brought the job's nodes together. */
public interface Membership extends AutoCloseable {
    /** Tells whether a node that is silent on the wire is known to answer in another way. */
    boolean isReachable(Endpoint node);

    /** Learns, on node 0, that a node is lost or has left. */
    void onGone(Endpoint node);

    /** Tells the other nodes that this one leaves. {@code fault} is what made it leave, if anything did. */
    void leave(List<Endpoint> nodes, @Nullable Fault fault);

    @Override
    void close();
}
