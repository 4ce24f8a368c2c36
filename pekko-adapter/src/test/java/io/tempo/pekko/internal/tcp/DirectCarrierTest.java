package io.tempo.pekko.internal.tcp;

import static org.assertj.core.api.Assertions.assertThat;

import io.tempo.pekko.internal.config.Binding;
import io.tempo.pekko.internal.config.Endpoint;
import io.tempo.pekko.internal.config.Secret;
import io.tempo.pekko.internal.wire.FailureDetector;
import io.tempo.pekko.internal.wire.Inbound;
import io.tempo.spi.Wire;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Two carriers in this JVM, connected over loopback. */
class DirectCarrierTest {
    private static final Duration NEVER = Duration.ofDays(1);

    @AutoClose
    private final TestNode first = new TestNode(0);

    @AutoClose
    private final TestNode second = new TestNode(1);

    private static final class TestNode implements Wire.Listener, AutoCloseable {
        final int index;
        final Inbound inbound = new Inbound();
        final BlockingQueue<byte[]> frames = new LinkedBlockingQueue<>();
        final DirectCarrier carrier =
                new DirectCarrier(new Binding("unused", InetAddress.getLoopbackAddress(), 0, 0), NEVER, inbound);

        TestNode(int index) {
            this.index = index;
        }

        Endpoint endpoint() {
            return new Endpoint(InetAddress.getLoopbackAddress().getHostAddress(), 0, carrier.dataPort());
        }

        void start(List<Endpoint> endpoints) {
            inbound.start(index, 2);
            inbound.listen(this);
            carrier.admit(index, new Secret("a secret of some length"));
            carrier.start(endpoints, new FailureDetector(index, 2, NEVER, carrier, inbound, node -> {}));
        }

        @Override
        public void onFrame(int node, byte[] frame) {
            frames.add(frame.clone());
        }

        @Override
        public void onNodeLost(int node, String reason) {}

        @Override
        public void close() {
            carrier.close();
        }
    }

    @BeforeEach
    void start() {
        List<Endpoint> endpoints = List.of(first.endpoint(), second.endpoint());
        first.start(endpoints);
        second.start(endpoints);
    }

    @Test
    void framesOfEveryLengthArriveInOrderInBothDirections() throws InterruptedException {
        Random random = new Random(1);
        List<byte[]> frames = new ArrayList<>();
        for (int i = 0; i < 200; i++) {
            byte[] frame = new byte[FrameReader.MAX_FRAME_BYTES >> random.nextInt(19)];
            random.nextBytes(frame);
            frames.add(frame);
            first.carrier.send(1, ByteBuffer.wrap(frame));
            second.carrier.send(0, ByteBuffer.allocateDirect(frame.length).put(frame));
        }

        for (byte[] frame : frames) {
            assertThat(first.frames.take()).isEqualTo(frame);
            assertThat(second.frames.take()).isEqualTo(frame);
        }
    }

    @Test
    void aNodeThatNoLongerListensIsLostWithoutWaitingForTheTimeout() throws InterruptedException {
        String port = ":" + first.carrier.dataPort();
        first.carrier.send(1, ByteBuffer.allocate(1));
        second.frames.take();

        first.close();

        assertThat(second.inbound.firstLoss.join()).contains("Node 0 is lost: it no longer listens at", port);
    }
}
