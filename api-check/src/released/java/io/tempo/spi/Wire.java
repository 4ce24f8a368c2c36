package io.tempo.spi;

public interface Wire extends AutoCloseable {
    int node();

    int nodes();

    int maxFrameBytes();

    void listen(Listener listener);

    void send(int node, byte[] frame);

    default boolean poll() {
        throw null;
    }

    default boolean canPoll() {
        throw null;
    }

    default void stopPolling() {}

    void close();

    interface Listener {
        void onFrame(int node, byte[] frame);

        void onNodeLost(int node, String reason);
    }
}
