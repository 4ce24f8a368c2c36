package io.tempo.store;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Predicate;

/** Passes connections on to a port of loopback, and can cut one just as the server answers. */
final class AnswerLosingProxy implements AutoCloseable {
    private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    private final AtomicReference<String> marker = new AtomicReference<>();
    private volatile Runnable beforeCut = () -> {};

    AnswerLosingProxy(int serverPort) throws IOException {
        Thread.ofVirtual().start(() -> {
            try {
                while (true) {
                    Socket client = listener.accept();
                    Socket server = new Socket(InetAddress.getLoopbackAddress(), serverPort);
                    AtomicBoolean isDoomed = new AtomicBoolean();
                    Thread.ofVirtual()
                            .start(() -> copy(client, server, request -> {
                                String wanted = marker.get();
                                isDoomed.compareAndSet(
                                        false,
                                        wanted != null
                                                && request.contains(wanted)
                                                && marker.compareAndSet(wanted, null));
                                return true;
                            }));
                    Thread.ofVirtual()
                            .start(() -> copy(server, client, answer -> {
                                if (isDoomed.get()) {
                                    beforeCut.run();
                                }
                                return !isDoomed.get();
                            }));
                }
            } catch (IOException closed) {
                // The test is over.
            }
        });
    }

    private static void copy(Socket from, Socket to, Predicate<String> passes) {
        byte[] buffer = new byte[1 << 16];
        try (from;
                to) {
            to.setTcpNoDelay(true);
            int count = from.getInputStream().read(buffer);
            while (count >= 0 && passes.test(new String(buffer, 0, count, StandardCharsets.ISO_8859_1))) {
                to.getOutputStream().write(buffer, 0, count);
                count = from.getInputStream().read(buffer);
            }
        } catch (IOException cut) {
            // The other direction has closed the sockets.
        }
    }

    int port() {
        return listener.getLocalPort();
    }

    /** Loses the answer to the next request that holds a text, and runs an action before the client notices. */
    void loseAnswerTo(String text, Runnable action) {
        beforeCut = action;
        marker.set(text);
    }

    @Override
    public void close() throws IOException {
        listener.close();
    }
}
