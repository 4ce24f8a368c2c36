package io.tempo.internal.monitor;

import io.tempo.TempoException;
import io.tempo.internal.base.NodeContext;
import io.tempo.internal.messaging.Metrics;
import javax.management.JMException;
import javax.management.ObjectName;

/** Exposes a node's counters and the job's status over JMX while the node runs. */
public final class NodeJmx implements NodeMXBean, AutoCloseable {
    private final NodeContext node;
    private final Metrics metrics;
    private final StatusCollector status;
    private final ObjectName name;

    public NodeJmx(NodeContext node, Metrics metrics, StatusCollector status) {
        this.metrics = metrics;
        this.status = status;
        this.node = node;
        try {
            name = new ObjectName(
                    "io.tempo:type=Node,job=" + Integer.toHexString(node.job()) + ",node=" + node.index());
            DeferredMBeans.register(this, name);
        } catch (JMException e) {
            throw new TempoException(
                    "Node " + node.index() + " cannot register with JMX. Set tempo.jmx = false to do without.", e);
        }
    }

    @Override
    public long getMessagesSent() {
        return metrics.read().messagesSent();
    }

    @Override
    public long getBytesSent() {
        return metrics.read().bytesSent();
    }

    @Override
    public long getMessagesReceived() {
        return metrics.read().messagesReceived();
    }

    @Override
    public long getUnreadMessages() {
        return metrics.read().unreadMessages();
    }

    @Override
    public long getUnreadBytes() {
        return metrics.read().unreadBytes();
    }

    @Override
    public long getDeepestMailbox() {
        return metrics.read().deepestMailbox();
    }

    @Override
    public long getDropped() {
        return metrics.dropped();
    }

    @Override
    public long getFramesResent() {
        return metrics.framesResent();
    }

    @Override
    public String status() {
        return status.status();
    }

    @Override
    public void close() {
        try {
            DeferredMBeans.unregister(name);
        } catch (JMException e) {
            node.log().logWarning("Node " + node.index() + " could not leave JMX.", e);
        }
    }
}
