package io.tempo.internal.keyed;

import io.tempo.internal.address.ChareRef;
import io.tempo.internal.address.Id;
import io.tempo.internal.cluster.Network;
import io.tempo.internal.element.LocalElements;
import io.tempo.internal.messaging.FlowControl;
import io.tempo.internal.sync.Signal;
import java.util.concurrent.atomic.LongAdder;

/**
 * The calls that a home passes on to its guests, as flow control sees them. The node of a slow guest can delay only the
 * home, and so can a full link, but the home never waits. So it then counts as slow itself, and delays the callers.
 */
final class ForwardedCalls implements FlowControl.Receiver {
    private final Id array;
    private final LocalElements elements;
    private final FlowControl flowControl;
    private final Network network;
    private final LongAdder count = new LongAdder();

    ForwardedCalls(Id array, LocalElements elements, KeyedServices services) {
        this.array = array;
        this.elements = elements;
        this.flowControl = services.flowControl();
        this.network = services.network();
    }

    void increment() {
        count.increment();
    }

    @Override
    public ChareRef address() {
        return elements.address();
    }

    /** The home does not know the bytes, but only whether they are too many. */
    @Override
    public long unreadBytes() {
        return elements.holders().stream().anyMatch(this::isBehind) ? Integer.MAX_VALUE : 0;
    }

    private boolean isBehind(int holder) {
        return flowControl.delays(LocalElements.addressOn(array, holder))
                || !flowControl.hasRoom(holder, 0)
                || !network.hasRoom(holder);
    }

    @Override
    public long takes() {
        return count.sum();
    }

    @Override
    public boolean isWaitingForOthers() {
        return false;
    }

    @Override
    public Signal<?> ending() {
        return elements.ending();
    }
}
