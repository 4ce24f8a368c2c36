package io.tempo.internal.steps;

import io.tempo.internal.address.Id;
import io.tempo.internal.cluster.ControlMessage;
import io.tempo.internal.task.BackgroundTask;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.SequenceInputStream;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Enumeration;
import java.util.Map;
import java.util.Queue;
import java.util.TreeMap;

/**
 * Carries the encoded members that move between nodes, and collects those that arrive at this node. They travel in
 * pieces, so that no member needs a single byte array of its whole size.
 */
final class MigrationStream {
    private static final int PIECE_BYTES = 128 << 10;

    // Guarded by this.
    private final Map<Integer, Queue<byte[]>> piecesByMember = new TreeMap<>();

    @SuppressWarnings("ArrayRecordComponent")
    record Piece(Id array, int member, byte[] bytes) implements ControlMessage {}

    /** Returns a stream that sends each write to the node that a member moves to. */
    static OutputStream to(int host, Id array, int member, StepServices services, BackgroundTask task) {
        return new OutputStream() {
            @Override
            public void write(int oneByte) {
                write(new byte[] {(byte) oneByte}, 0, 1);
            }

            @Override
            public void write(byte[] source, int from, int count) {
                for (int at = from; at < from + count; at += PIECE_BYTES) {
                    byte[] bytes = Arrays.copyOfRange(source, at, Math.min(from + count, at + PIECE_BYTES));
                    services.network().awaitRoom(task, host);
                    services.rpc().tell(host, new Piece(array, member, bytes));
                }
            }
        };
    }

    synchronized void add(Piece piece) {
        piecesByMember
                .computeIfAbsent(piece.member, member -> new ArrayDeque<>())
                .add(piece.bytes);
    }

    /** Returns a stream for each member that has arrived, and forgets them. A stream frees its pieces as it is read. */
    @SuppressWarnings("JdkObsolete") // SequenceInputStream takes no iterator.
    synchronized Map<Integer, InputStream> takeAll() {
        Map<Integer, InputStream> streams = new TreeMap<>();
        piecesByMember.forEach((member, pieces) -> streams.put(member, new SequenceInputStream(new Enumeration<>() {
            @Override
            public boolean hasMoreElements() {
                return !pieces.isEmpty();
            }

            @Override
            public InputStream nextElement() {
                return new ByteArrayInputStream(pieces.remove());
            }
        })));
        clear();
        return streams;
    }

    synchronized void clear() {
        piecesByMember.clear();
    }
}
