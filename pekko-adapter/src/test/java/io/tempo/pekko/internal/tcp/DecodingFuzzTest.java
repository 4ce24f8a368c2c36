package io.tempo.pekko.internal.tcp;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tempo.pekko.internal.config.Secret;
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
    void framesComeOutAsTheyWentInHoweverTheStreamIsCut() throws ProtocolException {
        for (int round = 0; round < 200; round++) {
            List<byte[]> frames = new ArrayList<>();
            ByteBuffer stream = ByteBuffer.allocate(20 * (FrameDecoder.MAX_FRAME_BYTES + 8));
            for (int i = 0; i < 20; i++) {
                byte[] frame = bytes(random.nextInt(40) == 0 ? FrameDecoder.MAX_FRAME_BYTES : random.nextInt(9));
                frames.add(frame);
                stream.putInt(frame.length).put(frame);
                if (random.nextBoolean()) {
                    stream.putInt(FrameDecoder.HEARTBEAT);
                }
            }

            assertThat(decodeInPieces(stream.flip())).containsExactlyElementsOf(frames);
        }
    }

    @Test
    void aLengthOutOfRangeIsRefusedBeforeAnythingIsAllocated() {
        for (int round = 0; round < 2000; round++) {
            int length = random.nextBoolean()
                    ? random.nextInt(Integer.MIN_VALUE, FrameDecoder.HEAP_FULL)
                    : FrameDecoder.MAX_FRAME_BYTES + 1 + (random.nextInt(1 << 30) >> random.nextInt(31));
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

    private List<byte[]> decodeInPieces(ByteBuffer stream) throws ProtocolException {
        FrameDecoder decoder = new FrameDecoder(() -> {});
        List<byte[]> frames = new ArrayList<>();
        int end = stream.limit();
        for (stream.limit(0); stream.limit() < end; ) {
            stream.limit(Math.min(end, stream.limit() + 1 + random.nextInt(1 << random.nextInt(16))));
            decoder.decode(stream, frame -> frames.add(frame.clone()));
        }
        return frames;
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
