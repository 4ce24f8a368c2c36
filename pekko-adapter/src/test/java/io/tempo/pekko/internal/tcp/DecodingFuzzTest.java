package io.tempo.pekko.internal.tcp;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tempo.pekko.internal.config.Secret;
import java.io.IOException;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** Gives seeded random input to the classes that decode the bytes of a direct connection. */
class DecodingFuzzTest {
    private static final Secret SECRET = new Secret("a secret of some length");

    private final Random random = new Random(7);

    @Test
    void framesComeOutAsTheyWentInHoweverTheStreamIsCut() throws IOException {
        ByteBuffer bytes = ByteBuffer.allocate(20 * (FrameReader.MAX_FRAME_BYTES + 8));
        for (int round = 0; round < 100; round++) {
            List<byte[]> frames = new ArrayList<>();
            FrameWriter writer = new FrameWriter();
            SocketStream stream = new StingyStream(bytes.clear(), random);
            for (int i = 0; i < 20; i++) {
                byte[] frame = bytes(FrameReader.MAX_FRAME_BYTES >> random.nextInt(20));
                frames.add(frame);
                writer.add(
                        random.nextBoolean()
                                ? ByteBuffer.wrap(frame)
                                : ByteBuffer.allocateDirect(frame.length).put(frame));
                if (random.nextBoolean()) {
                    writer.addHeartbeat(random.nextInt(10));
                    writer.writeTo(stream);
                }
            }
            for (boolean isWritten = false; !isWritten; ) {
                isWritten = writer.writeTo(stream);
            }
            assertThat(decodeInPieces(bytes.flip())).containsExactlyElementsOf(frames);
        }
    }

    @Test
    void aLengthOutOfRangeIsRefusedBeforeAnythingIsAllocated() {
        for (int round = 0; round < 2000; round++) {
            int length = FrameReader.MAX_FRAME_BYTES + 1 + (random.nextInt(1 << 30) >> random.nextInt(31));
            ByteBuffer stream = ByteBuffer.wrap(bytes(4 + random.nextInt(50))).putInt(0, length);

            assertThatThrownBy(() -> decodeInPieces(stream)).isInstanceOf(ProtocolException.class);
        }
    }

    @Test
    void aHandshakeThatIsChangedOrFromAnotherJobIsIgnored() {
        HandshakeMessage message = new HandshakeMessage(2, 0, 5);
        Secret job = SECRET.forJob("this");
        byte[] signed = message.toSignedBytes(job).array();

        assertThat(HandshakeMessage.fromSignedBytes(signed, job)).isEqualTo(message);
        assertThat(HandshakeMessage.fromSignedBytes(signed, SECRET.forJob("that")))
                .isNull();
        for (int at = 0; at < signed.length; at++) {
            assertThat(HandshakeMessage.fromSignedBytes(changedAt(at, signed), job))
                    .isNull();
        }
    }

    @Test
    void theAttemptsOfTwoNodesDifferAndAReplyIsNoAttempt() {
        for (long last = 0; last < 4; last++) {
            HandshakeMessage up = HandshakeMessage.firstAfter(last, 2, 5);
            HandshakeMessage down = HandshakeMessage.firstAfter(last, 5, 2);

            assertThat(List.of(up.attempt(), down.attempt())).containsExactlyInAnyOrder(last + 1, last + 2);
            assertThat(List.of(up, down))
                    .allMatch(attempt -> !attempt.isReply() && attempt.reply().isReply());
        }
    }

    private List<byte[]> decodeInPieces(ByteBuffer bytes) throws IOException {
        List<byte[]> frames = new ArrayList<>();
        FrameReader reader = new FrameReader(
                frame -> {
                    frames.add(new byte[frame.remaining()]);
                    frame.get(frames.getLast());
                },
                heartbeat -> assertThat(heartbeat).isBetween(0, 9));
        SocketStream stream = new StingyStream(bytes, random);
        while (bytes.hasRemaining()) {
            reader.readFrom(stream);
        }
        return frames;
    }

    /** Reads from and writes to a buffer, a random number of bytes at a time. */
    private record StingyStream(ByteBuffer bytes, Random random) implements SocketStream {
        @Override
        public boolean shakeHands() {
            return true;
        }

        private int move(ByteBuffer from, ByteBuffer to) {
            int count = Math.min(Math.min(from.remaining(), to.remaining()), random.nextInt(1 << random.nextInt(19)));
            to.put(from.slice(from.position(), count));
            from.position(from.position() + count);
            return count;
        }

        @Override
        public int read(ByteBuffer target) {
            return move(bytes, target);
        }

        @Override
        public boolean hasBufferedInput() {
            return false;
        }

        @Override
        public boolean write(ByteBuffer first, ByteBuffer second) {
            move(first, bytes);
            if (second != null && !first.hasRemaining()) {
                move(second, bytes);
            }
            return !first.hasRemaining() && (second == null || !second.hasRemaining());
        }
    }

    private byte[] changedAt(int index, byte[] original) {
        byte[] changed = original.clone();
        changed[index] ^= (byte) (1 + random.nextInt(255));
        return changed;
    }

    private byte[] bytes(int length) {
        byte[] bytes = new byte[length];
        random.nextBytes(bytes);
        return bytes;
    }
}
