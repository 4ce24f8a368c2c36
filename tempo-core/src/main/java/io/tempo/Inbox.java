package io.tempo;

/**
 * A chare that a thread of the host program drives. Do not implement this interface: it will gain methods.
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
