package io.tempo.internal.chare;

import io.tempo.Tempo;
import io.tempo.TempoException;
import java.lang.management.ManagementFactory;
import javax.management.JMException;
import javax.management.ObjectName;
import org.slf4j.LoggerFactory;

/** Shows a node over JMX while it runs. */
final class Management implements NodeMXBean, AutoCloseable {
    private final Node node;
    private final ObjectName name;

    Management(Node node) {
        this.node = node;
        try {
            name = new ObjectName("io.tempo:type=Node,job=" + Integer.toHexString(node.job) + ",node=" + node.index);
            ManagementFactory.getPlatformMBeanServer().registerMBean(this, name);
        } catch (JMException e) {
            throw new TempoException(
                    "Node " + node.index + " cannot register with JMX. Set tempo.jmx = false to do without.", e);
        }
    }

    @Override
    public long getMessagesSent() {
        return node.meter.read().messagesSent();
    }

    @Override
    public long getBytesSent() {
        return node.meter.read().bytesSent();
    }

    @Override
    public long getMessagesReceived() {
        return node.meter.read().messagesReceived();
    }

    @Override
    public long getUnreadMessages() {
        return node.meter.read().unreadMessages();
    }

    @Override
    public long getUnreadBytes() {
        return node.meter.read().unreadBytes();
    }

    @Override
    public long getDeepestMailbox() {
        return node.meter.read().deepestMailbox();
    }

    @Override
    public long getDropped() {
        return node.post.dropped();
    }

    @Override
    public long getFramesResent() {
        return node.peers.framesResent();
    }

    @Override
    public String status() {
        return StatusCollector.status(node);
    }

    @Override
    public void close() {
        try {
            ManagementFactory.getPlatformMBeanServer().unregisterMBean(name);
        } catch (JMException e) {
            LoggerFactory.getLogger(Tempo.class).warn("Node {} could not leave JMX.", node.index, e);
        }
    }
}
