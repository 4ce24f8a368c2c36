package io.tempo;

/**
 * A chare for a thread of your own, which Tempo did not start. It lets that thread send and receive. One thread at a
 * time may use it. Do not implement this interface: it will gain methods.
 *
 * @see Tempo#inbox
 */
public interface Inbox extends Chare, AutoCloseable {
    /**
     * Ends this chare and drops its unread messages. Any thread may call it, any number of times. Current and later
     * calls on the inbox throw {@link ChareStoppedError}.
     */
    @Override
    void close();
}
