package io.tempo.pekko;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** A TCP proxy that can be made to fail. It forwards a port of {@link #FRONT} to the same port of {@link #BACK}. */
final class FaultyProxy implements AutoCloseable {
    static final String FRONT = "127.0.0.2";
    static final String BACK = "127.0.0.1";

    final int port = Jobs.freePort();

    private final ServerSocket server = new ServerSocket(port, 50, InetAddress.getByName(FRONT));
    private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();
    private volatile boolean isCut;

    FaultyProxy() throws IOException {
        Thread.ofPlatform().daemon().start(() -> {
            while (!server.isClosed()) {
                connectNext();
            }
        });
    }

    private void connectNext() {
        Socket[] ends = new Socket[2];
        try {
            ends[0] = server.accept();
            ends[1] = new Socket(InetAddress.getLoopbackAddress(), port);
            for (Socket end : ends) {
                end.setSoLinger(true, 0);
                end.setTcpNoDelay(true);
                sockets.add(end);
            }
            Thread.ofPlatform().daemon().start(() -> copy(ends[0], ends[1]));
            Thread.ofPlatform().daemon().start(() -> copy(ends[1], ends[0]));
        } catch (IOException nobodyThere) {
            drop(ends);
        }
    }

    private void copy(Socket from, Socket to) {
        byte[] buffer = new byte[16_384];
        try {
            for (int count; (count = from.getInputStream().read(buffer)) >= 0; ) {
                if (!isCut) {
                    to.getOutputStream().write(buffer, 0, count);
                }
            }
            to.shutdownOutput();
        } catch (IOException reset) {
            drop(from, to);
        }
    }

    private void drop(Socket... ends) {
        for (Socket end : ends) {
            if (end != null) {
                sockets.remove(end);
                closeQuietly(end);
            }
        }
    }

    private static void closeQuietly(Socket socket) {
        try {
            socket.close();
        } catch (IOException alreadyBroken) {
            // The connection is gone either way.
        }
    }

    /** Resets every connection, and returns how many there were. */
    int reset() {
        Socket[] ends = sockets.toArray(Socket[]::new);
        drop(ends);
        return ends.length / 2;
    }

    /** From now on, nothing gets through. */
    void cut() {
        isCut = true;
    }

    @Override
    public void close() throws IOException {
        server.close();
        reset();
    }
}
