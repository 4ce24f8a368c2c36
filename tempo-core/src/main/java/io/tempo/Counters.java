package io.tempo;

/**
 * What one node has done so far, and what it holds now. The figures are read while the job runs, so they may be from
 * slightly different moments. They leave out the messages of collectives. Do not implement this interface: it will gain
 * methods.
 */
public interface Counters {
    /** Returns the messages that this node's chares have sent. One to a collection counts once for each member. */
    long messagesSent();

    /**
     * Returns about how many bytes of values those messages held. It also counts each body, factory or function that this
     * node has sent to other nodes, with the values that it captures, once for each of those nodes.
     */
    long bytesSent();

    /** Returns the messages that this node's chares have received. */
    long messagesReceived();

    /** Returns the messages now in this node's mailboxes. */
    long unreadMessages();

    /** Returns the size of the unread messages, as {@code tempo.limits.unread-bytes} counts it. */
    long unreadBytes();

    /** Returns the number of messages in the fullest mailbox. */
    long deepestMailbox();

    /** Returns the messages that came for a chare that had ended. */
    long dropped();

    /** Returns the frames that this node sent again because the network had lost them. */
    long framesResent();
}
