package io.tempo.internal.shared;

import io.tempo.internal.base.NodeContext;
import io.tempo.internal.bulk.Region;
import io.tempo.internal.checkpoint.MemberCodec;
import io.tempo.internal.checkpoint.SavedMember;
import io.tempo.internal.codec.value.Immutables;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.List;
import java.util.Queue;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Encodes a value of any size as short pieces, in the form that checkpoints use, and decodes it from them. */
final class ValueStreams {
    private ValueStreams() {}

    /** Takes each piece, and may keep it. */
    interface Sink {
        void take(byte[] piece) throws IOException;
    }

    static MemberCodec codecOf(NodeContext node) {
        return new MemberCodec(node.job(), node.classLoader(), node.settings().maxNestingDepth());
    }

    static SavedMember asRecord(@Nullable Object value) {
        return new SavedMember(value, 0, List.of());
    }

    /** Returns a private copy. Unlike that of a message, it has no limit on its size. */
    static @Nullable Object copy(NodeContext node, @Nullable Object value) {
        if (value == null || Immutables.isShareable(value, node.settings().maxNestingDepth())) {
            return value;
        }
        Region elements = Region.ofCopyable(value);
        if (elements != null) {
            return elements.copy();
        }
        try {
            MemberCodec codec = codecOf(node);
            Queue<byte[]> pieces = new ArrayDeque<>();
            write(codec, value, pieces::add);
            return read(codec, pieces::poll);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static void write(MemberCodec codec, @Nullable Object value, Sink sink) throws IOException {
        codec.write(asRecord(value), new OutputStream() {
            @Override
            public void write(int oneByte) throws IOException {
                sink.take(new byte[] {(byte) oneByte});
            }

            @Override
            public void write(byte[] source, int from, int count) throws IOException {
                sink.take(Arrays.copyOfRange(source, from, from + count));
            }
        });
    }

    /** {@code pieces} gives null after the last one. */
    static @Nullable Object read(MemberCodec codec, Supplier<byte @Nullable []> pieces) throws IOException {
        return codec.read(new PieceInput(pieces)).state();
    }

    private static final class PieceInput extends InputStream {
        private final Supplier<byte @Nullable []> pieces;
        private ByteArrayInputStream current = new ByteArrayInputStream(new byte[0]);

        PieceInput(Supplier<byte @Nullable []> pieces) {
            this.pieces = pieces;
        }

        private ByteArrayInputStream withBytesLeft() {
            for (byte[] piece; current.available() == 0 && (piece = pieces.get()) != null; ) {
                current = new ByteArrayInputStream(piece);
            }
            return current;
        }

        @Override
        public int read() {
            return withBytesLeft().read();
        }

        @Override
        public int read(byte[] target, int from, int most) {
            return withBytesLeft().read(target, from, most);
        }
    }
}
