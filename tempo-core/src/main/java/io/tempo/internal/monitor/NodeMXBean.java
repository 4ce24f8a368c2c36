package io.tempo.internal.monitor;

/** A node as JMX shows it. {@link Counters} explains the attributes. */
public interface NodeMXBean {
    long getMessagesSent();

    long getBytesSent();

    long getMessagesReceived();

    long getUnreadMessages();

    long getUnreadBytes();

    long getDeepestMailbox();

    long getDropped();

    long getFramesResent();

    /** As {@link Tempo#status}. */
    String status();
}
