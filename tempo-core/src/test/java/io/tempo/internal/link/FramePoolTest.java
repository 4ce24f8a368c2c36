package io.tempo.internal.link;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Two pools whose common limit has room for one buffer. */
class FramePoolTest {
    private static final int PAYLOAD_BYTES = FramePool.LARGEST_BYTES - Frame.HEADER_BYTES;

    private final List<FramePool> pools = FramePool.stripes(2, FramePool.LARGEST_BYTES);

    @Test
    void atTheLimitAPoolUsesTheHeapUntilAnotherHasABufferToSpare() {
        ByteBuffer direct = pools.get(0).take(PAYLOAD_BYTES);
        assertThat(direct.isDirect()).isTrue();
        assertThat(pools.get(1).take(PAYLOAD_BYTES).isDirect()).isFalse();

        pools.get(0).recycle(direct);

        assertThat(pools.get(1).take(PAYLOAD_BYTES)).isSameAs(direct);
        assertThat(pools.get(0).take(PAYLOAD_BYTES).isDirect()).isFalse();
    }

    @Test
    void aForgottenBufferMakesRoomForANewOne() {
        ByteBuffer forgotten = pools.get(0).take(PAYLOAD_BYTES);
        pools.get(0).forget(forgotten);

        ByteBuffer next = pools.get(1).take(PAYLOAD_BYTES);

        assertThat(next.isDirect()).isTrue();
        assertThat(next).isNotSameAs(forgotten);
    }
}
