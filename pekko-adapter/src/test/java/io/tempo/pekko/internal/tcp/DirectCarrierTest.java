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
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Carriers in this JVM, connected over loopback. */
class DirectCarrierTest {
    private static final Duration NEVER = Duration.ofDays(1);

    private final List<TestNode> nodes = new ArrayList<>();

    private static final class TestNode implements Wire.Listener {
        final Inbound inbound = new Inbound();
        final BlockingQueue<byte[]> frames = new LinkedBlockingQueue<>();
        final DirectCarrier carrier;

        TestNode(Duration failureTimeout) {
            carrier = new DirectCarrier(
                    new Binding("unused", InetAddress.getLoopbackAddress(), 0, 0), failureTimeout, inbound);
        }

        Endpoint endpoint() {
            return new Endpoint(InetAddress.getLoopbackAddress().getHostAddress(), 0, carrier.dataPort());
        }

        void start(int index, List<Endpoint> endpoints) {
            inbound.start(index, endpoints.size());
            inbound.listen(this);
            carrier.admit(index, new Secret("a secret of some length"));
            carrier.start(
                    endpoints,
                    new FailureDetector(
                            index,
                            endpoints.size(),
                            NEVER,
                            carrier,
                            inbound,
                            (node, evidence) -> inbound.onNodeLost(node, evidence.name())));
        }

        @Override
        public void onFrame(int node, byte[] frame) {
            frames.add(frame.clone());
        }

        @Override
        public void onNodeLost(int node, String reason) {}
    }

    /** The timeout is that of the carriers. Their failure detectors have none. */
    private void start(int count, Duration failureTimeout) {
        while (nodes.size() < count) {
            nodes.add(new TestNode(failureTimeout));
        }
        List<Endpoint> endpoints = nodes.stream().map(TestNode::endpoint).toList();
        for (int index = 0; index < count; index++) {
            nodes.get(index).start(index, endpoints);
        }
    }

    @AfterEach
    void close() {
        nodes.forEach(node -> node.carrier.close());
    }

    private void deliver(int from, int to) throws InterruptedException {
        nodes.get(from).carrier.send(to, ByteBuffer.wrap(new byte[] {(byte) from}));
        assertThat(nodes.get(to).frames.take()).containsExactly(from);
    }

    private List<Integer> connectionsOf(int node) {
        return IntStream.range(0, nodes.size())
                .filter(nodes.get(node).carrier::isConnected)
                .boxed()
                .toList();
    }

    @Test
    void framesOfEveryLengthArriveInOrderInBothDirections() throws InterruptedException {
        start(2, NEVER);
        TestNode first = nodes.get(0);
        TestNode second = nodes.get(1);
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
    void theFirstFrameOpensAConnectionFromEitherEnd() throws InterruptedException {
        start(6, NEVER);
        deliver(0, 3);
        assertThat(connectionsOf(3)).containsExactly(0);

        deliver(1, 3);
        deliver(5, 3);
        assertThat(connectionsOf(3)).containsExactly(0, 1, 5);
    }

    /** Nothing resends here, so a frame that went into the connection that loses would be missed. */
    @Test
    void nodesThatConnectToEachOtherAtOnceLoseNoFrame() throws InterruptedException {
        start(24, NEVER);
        for (int high = 1; high < nodes.size(); high++) {
            for (int low = 0; low < high; low++) {
                nodes.get(low).carrier.send(high, ByteBuffer.wrap(new byte[] {(byte) low}));
                deliver(high, low);
                assertThat(nodes.get(high).frames.take()).containsExactly(low);
            }
        }
    }

    @Test
    void anIdleConnectionIsClosedAndOpensAgain() throws InterruptedException {
        start(3, FailureDetector.TICK);
        deliver(1, 2);
        while (connectionsOf(1).contains(2) || connectionsOf(2).contains(1)) {
            Thread.sleep(20);
        }

        assertThat(connectionsOf(0)).containsExactly(1, 2);
        deliver(2, 1);
    }

    @Test
    void allWorkersLoseANodeZeroThatNoLongerListensWithoutWaitingForTheTimeout() throws InterruptedException {
        start(10, NEVER);
        for (int child = 1; child <= 8; child++) {
            deliver(0, child);
        }

        nodes.getFirst().carrier.close();

        assertThat(nodes.get(1).inbound.firstLoss.join()).isEqualTo("Node 0 is lost: CLOSED_PORT.");
        assertThat(nodes.get(9).inbound.firstLoss.join()).isEqualTo("Node 0 is lost: LOST_BY_PARENT.");
    }

    @Test
    void aWorkerThatNoLongerListensIsLostWithoutWaitingForTheTimeout() throws InterruptedException {
        start(10, NEVER);
        deliver(1, 9);

        nodes.get(9).carrier.close();

        assertThat(nodes.get(1).inbound.firstLoss.join()).isEqualTo("Node 9 is lost: CLOSED_PORT.");
    }
}
