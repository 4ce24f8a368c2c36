package io.tempo.internal.link;

import static org.assertj.core.api.Assertions.assertThat;

import io.tempo.internal.bulk.ArrayPool;
import io.tempo.internal.bulk.IncomingArray;
import io.tempo.internal.bulk.PostedReceive;
import io.tempo.internal.bulk.Region;
import io.tempo.internal.codec.value.PrimitiveArray;
import io.tempo.internal.heap.Headroom;
import io.tempo.spi.Scheduler;
import io.tempo.spi.Wire;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Two nodes on a wire and a clock that the test drives by hand, so that a seed decides every loss. */
class LinksTest {
    private static final int FRAME_BYTES = 1000;

    @SuppressWarnings("ArrayRecordComponent")
    private record InFlight(int to, byte[] frame) {}

    private final List<InFlight> inFlight = new ArrayList<>();
    private final List<Runnable> timers = new ArrayList<>();
    private final Map<Integer, Wire.Listener> listeners = new HashMap<>();
    private final List<List<byte[][]>> received = List.of(new ArrayList<>(), new ArrayList<>());
    private final List<Object> receivedArrays = new ArrayList<>();
    private final List<String> losses = new ArrayList<>();
    private int sendsToFail;
    private long nowNanos;

    /** How far the clock moves at each reading. */
    private long gapNanos = 1_000_000;

    private PostedReceive posted;
    private final List<Links> links = List.of(open(0), open(1));

    private Links open(int node) {
        Wire wire = fake(Wire.class, (method, arguments) -> switch (method) {
            case "nodes" -> 2;
            case "prefersDirectBuffers" -> true;
            case "maxFrameBytes" -> FRAME_BYTES;
            case "listen" -> listeners.put(node, (Wire.Listener) arguments[0]);
            case "send" -> {
                if (sendsToFail > 0) {
                    sendsToFail--;
                    throw new OutOfMemoryError("as the test wishes");
                }
                ByteBuffer frame = (ByteBuffer) arguments[1];
                byte[] bytes = new byte[frame.limit()];
                frame.get(0, bytes);
                yield inFlight.add(new InFlight((int) arguments[0], bytes));
            }
            default -> throw new UnsupportedOperationException(method);
        });
        Scheduler scheduler = fake(Scheduler.class, (method, arguments) -> {
            if (method.equals("isSimulated")) {
                return false;
            }
            if (method.equals("nowNanos")) {
                nowNanos += gapNanos;
                return nowNanos;
            }
            timers.add((Runnable) arguments[1]);
            return null;
        });
        Links opened = new Links(wire, scheduler, new Headroom(scheduler, node), new ArrayPool(), new Links.Receiver() {
            @Override
            public void onArrayArriving(byte[][] parts, IncomingArray array) {
                if (posted != null) {
                    array.claim(posted, null);
                }
            }

            @Override
            public void onBadPacket(int peer, RuntimeException cause) {
                throw cause;
            }

            @Override
            public void onOversized(byte[][] parts, Oversized message) {
                throw new AssertionError(message.describe());
            }

            @Override
            public void onHeapFull() {
                throw new AssertionError("the heap is full");
            }

            @Override
            public void onPacket(int peer, byte[][] parts, Object array) {
                received.get(node).add(parts);
                if (array != null) {
                    receivedArrays.add(array);
                }
            }

            @Override
            public void onNodeLost(int peer, String reason) {
                losses.add(reason);
            }
        });
        opened.start();
        return opened;
    }

    private static <T> T fake(Class<T> type, BiFunction<String, Object[], Object> answer) {
        return type.cast(java.lang.reflect.Proxy.newProxyInstance(
                type.getClassLoader(),
                new Class<?>[] {type},
                (proxy, method, arguments) -> answer.apply(method.getName(), arguments)));
    }

    private boolean runTimers() {
        List<Runnable> due = List.copyOf(timers);
        timers.clear();
        due.forEach(Runnable::run);
        return !due.isEmpty();
    }

    /** Carries one frame, or lets the timers run if there is none. Returns false once nothing is left to happen. */
    private boolean step(SplittableRandom random, double roughness) {
        if (inFlight.isEmpty()) {
            return runTimers();
        }
        if (random.nextDouble() < roughness / 20) {
            inFlight.clear();
            return true;
        }
        int at = random.nextDouble() < roughness ? random.nextInt(inFlight.size()) : 0;
        InFlight next = inFlight.remove(at);
        if (random.nextDouble() < roughness) {
            inFlight.add(at, new InFlight(next.to, next.frame.clone()));
        }
        assertThat(next.frame.length).isLessThanOrEqualTo(FRAME_BYTES);
        if (random.nextDouble() >= roughness) {
            byte[] lent = next.frame.clone();
            listeners.get(next.to).onFrame(1 - next.to, lent);
            Arrays.fill(lent, (byte) -1);
        }
        return true;
    }

    private void acknowledgeAndReply(SplittableRandom random, double roughness) {
        for (int steps = 0; step(random, roughness); steps++) {
            assertThat(steps).as("steps until the links fall silent").isLessThan(1_000_000);
        }
    }

    @ParameterizedTest
    @ValueSource(doubles = {0, 0.01, 0.1, 0.3})
    void messagesArriveOnceAndInOrderThoughFramesAreLostDoubledAndSwapped(double roughness) {
        SplittableRandom random = new SplittableRandom(7);
        List<List<byte[][]>> sent = List.of(new ArrayList<>(), new ArrayList<>());
        byte[][] headers = {{1}, {2, 2}, {3}, {}, {5}};
        for (int count = 0; count < 2000; count++) {
            int from = random.nextInt(2);
            byte[][] parts = new byte[random.nextInt(4)][];
            for (int part = 0; part < parts.length; part++) {
                parts[part] = new byte[random.nextInt(random.nextInt(10) == 0 ? 5 * FRAME_BYTES : 4)];
                random.nextBytes(parts[part]);
            }
            sent.get(1 - from).add(parts);
            gapNanos = random.nextInt(20) == 0 ? 1_000_000 : 1;
            if (parts.length > 0 && random.nextBoolean()) {
                int header = random.nextInt(headers.length);
                parts[0] = headers[header];
                links.get(from).sendInterned(1 - from, header / 2, parts);
            } else {
                links.get(from).send(1 - from, parts);
            }
            step(random, roughness);
        }
        AtomicInteger arrivedWhenDrained = new AtomicInteger();
        links.get(0).whenDrained(() -> arrivedWhenDrained.set(received.get(1).size()));
        acknowledgeAndReply(random, roughness);
        assertThat(arrivedWhenDrained).hasValue(sent.get(1).size());
        assertThat(Arrays.deepEquals(received.get(0).toArray(), sent.get(0).toArray()))
                .isTrue();
        assertThat(Arrays.deepEquals(received.get(1).toArray(), sent.get(1).toArray()))
                .isTrue();
        assertThat(links.get(1).framesReceived()).isEqualTo(links.get(0).framesSent());
        assertThat(links.get(0).framesResent() > 0).isEqualTo(roughness > 0);
    }

    @ParameterizedTest
    @ValueSource(doubles = {0, 0.1})
    void anArrayOfAnyKindArrivesAsItWasHoweverManyChunksItAndItsHeadTake(double roughness) {
        SplittableRandom random = new SplittableRandom(3);
        List<Object> sent = new ArrayList<>();
        for (int count = 0; count < 400; count++) {
            PrimitiveArray kind = PrimitiveArray.withCode(count % PrimitiveArray.values().length);
            byte[] noise =
                    new byte[kind.elementBytes() * random.nextInt(count % 25 == 0 ? 100 * FRAME_BYTES : FRAME_BYTES)];
            random.nextBytes(noise);
            Object array = kind.decode(noise);
            sent.add(kind.copy(array));
            sendArray(array, new byte[random.nextInt(count % 7 == 0 ? 3 * FRAME_BYTES : 9)]);
            kind.read(new byte[noise.length], 0, array, 0, noise.length / kind.elementBytes());
            for (int steps = random.nextInt(30); steps > 0; steps--) {
                step(random, roughness);
            }
        }
        acknowledgeAndReply(random, roughness);
        assertThat(Arrays.deepEquals(receivedArrays.toArray(), sent.toArray())).isTrue();
    }

    @Test
    void lostFramesAreResentOnceHoweverManyProbesHavePiledUp() {
        int[] array = counting(10 * FRAME_BYTES);
        sendArray(array, new byte[1]);
        inFlight.clear();
        for (int tick = 0; tick < 100; tick++) {
            runTimers();
        }
        assertThat(inFlight).as("probes").hasSizeGreaterThan(10);
        settle();
        assertThat(receivedArrays).containsExactly((Object) array);
        assertThat(links.get(0).framesResent()).isEqualTo(links.get(0).framesSent());
    }

    @Test
    void aWireThatRunsOutOfHeapOnlyDelaysMessages() {
        sendsToFail = 5;
        int[] array = new SplittableRandom(1).ints(3 * FRAME_BYTES).toArray();
        int[] lent = array.clone();
        sendArray(lent, new byte[1]);
        Arrays.fill(lent, 0);
        acknowledgeAndReply(new SplittableRandom(1), 0);
        assertThat(receivedArrays).containsExactly((Object) array);
        assertThat(losses).isEmpty();
    }

    private OutgoingArray beginArray(Object array, byte[] part) {
        OutgoingArray outgoing = links.get(0).newArray(1, new byte[][] {part}, Region.ofArray(array));
        outgoing.sendChunk();
        return outgoing;
    }

    private void sendArray(Object array, byte[] part) {
        finish(beginArray(array, part));
    }

    private static void finish(OutgoingArray outgoing) {
        while (!outgoing.isSent()) {
            outgoing.sendChunk();
        }
    }

    private void settle() {
        acknowledgeAndReply(new SplittableRandom(1), 0);
    }

    private static int[] counting(int length) {
        return IntStream.rangeClosed(1, length).toArray();
    }

    @Test
    void packetsAndOtherArraysPassBetweenTheChunksOfAnArray() {
        OutgoingArray first = beginArray(counting(FRAME_BYTES), new byte[] {1});
        links.get(0).send(1, new byte[] {2});
        sendArray(counting(2 * FRAME_BYTES), new byte[] {3});
        finish(first);
        links.get(0).send(1, new byte[] {4});
        settle();
        assertThat(received.get(1)).extracting(parts -> (int) parts[0][0]).containsExactly(2, 3, 1, 4);
        assertThat(receivedArrays).containsExactly(counting(2 * FRAME_BYTES), counting(FRAME_BYTES));
    }

    @Test
    void anArrayMovesIntoAReceiveThatIsPostedHalfway() {
        OutgoingArray outgoing = beginArray(counting(FRAME_BYTES), new byte[1]);
        settle();
        int[] into = new int[FRAME_BYTES];
        posted = new PostedReceive(Region.ofArray(into), null);
        finish(outgoing);
        settle();
        assertThat(into).isEqualTo(counting(FRAME_BYTES));
        assertThat(receivedArrays).containsExactly(IncomingArray.IN_PLACE);
    }

    @Test
    void anArrayWhoseReceiveIsRecalledHalfwayArrivesWholeAndLeavesTheReceiversArrayAlone() {
        int[] into = new int[FRAME_BYTES];
        posted = new PostedReceive(Region.ofArray(into), null);
        OutgoingArray outgoing = beginArray(counting(FRAME_BYTES), new byte[1]);
        settle();
        assertThat(into[0]).isOne();
        posted.recall(true);
        Arrays.fill(into, -1);
        finish(outgoing);
        settle();
        assertThat(into).containsOnly(-1);
        assertThat(receivedArrays).containsExactly((Object) counting(FRAME_BYTES));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void anArrayThatWillNeverBeCompleteFreesItsReceive(boolean isSenderLost) {
        posted = new PostedReceive(Region.ofArray(new int[FRAME_BYTES]), null);
        OutgoingArray outgoing = beginArray(counting(FRAME_BYTES), new byte[1]);
        settle();
        assertThat(posted.cancel()).isFalse();
        if (isSenderLost) {
            listeners.get(1).onNodeLost(0, "gone");
        } else {
            outgoing.withdraw();
            settle();
        }
        assertThat(posted.cancel()).isTrue();
        assertThat(received.get(1)).isEmpty();
    }

    @Test
    void aSharedHeaderTravelsOnce() {
        byte[][] packet = {new byte[500]};
        links.get(0).sendInterned(1, 7, packet);
        links.get(0).sendInterned(1, 7, packet);
        assertThat(inFlight.get(1).frame).hasSizeLessThan(30);
        settle();
        assertThat(received.get(1).get(1)[0]).hasSize(500);
    }

    @Test
    void lonePacketsAreNeverHeld() {
        for (int count = 1; count <= 10; count++) {
            links.get(0).send(1, new byte[2]);
            assertThat(inFlight).hasSize(count);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void theEndOfABurstLeavesWhenTheSenderWaitsOrThePeerAnswers(boolean doesSenderWait) {
        gapNanos = 100;
        for (int count = 0; count < 50; count++) {
            links.get(0).send(1, new byte[2]);
        }
        assertThat(inFlight).hasSize(3);
        if (doesSenderWait) {
            links.get(0).releaseHeld();
            assertThat(inFlight).hasSize(4);
        }
        // No timer runs.
        while (!inFlight.isEmpty()) {
            step(new SplittableRandom(1), 0);
        }
        assertThat(received.get(1)).hasSize(50);
        assertThat(links.get(0).framesSent()).isEqualTo(4);
    }

    @Test
    void aSenderThatWaitsReleasesItsPacketFromABurstThatAnotherThreadBegan() throws InterruptedException {
        gapNanos = 100;
        for (int count = 0; count < 10; count++) {
            links.get(0).send(1, new byte[2]);
        }
        assertThat(inFlight).hasSize(3);

        Thread.ofVirtual()
                .start(() -> {
                    links.get(0).send(1, new byte[2]);
                    links.get(0).releaseHeld();
                })
                .join();

        assertThat(inFlight).hasSize(4);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void slowCallsGatherUntilTheCallerWaitsOrTheTimerRuns(boolean doesCallerWait) {
        gapNanos = 15_000;
        for (int count = 0; count < 100; count++) {
            links.get(0).sendCall(1, new byte[][] {{(byte) count}});
        }
        assertThat(inFlight).hasSize(Burst.FEWEST_CALLS);
        while (!inFlight.isEmpty()) {
            step(new SplittableRandom(1), 0);
        }
        assertThat(received.get(1)).hasSize(Burst.FEWEST_CALLS);

        if (doesCallerWait) {
            links.get(0).releaseHeld();
        } else {
            List.copyOf(timers).forEach(Runnable::run);
        }
        while (!inFlight.isEmpty()) {
            step(new SplittableRandom(1), 0);
        }
        assertThat(received.get(1)).hasSize(100).map(parts -> parts[0][0]).isSorted();
        assertThat(links.get(0).framesSent()).isEqualTo(Burst.FEWEST_CALLS + 1);
    }

    @Test
    void callsThatAreFarApartOrAwaitedOneByOneNeverGather() {
        for (int count = 1; count <= 80; count++) {
            gapNanos = count <= 40 ? 1_000_000 : 15_000;
            links.get(0).sendCall(1, new byte[][] {{0}});
            assertThat(links.get(0).framesSent()).isEqualTo(count);
            while (!inFlight.isEmpty()) {
                step(new SplittableRandom(1), 0);
            }
            if (count >= 40) {
                links.get(0).releaseHeld();
            }
        }
    }

    @Test
    void aBurstOfShortMessagesTravelsInBatches() {
        for (int count = 0; count < 1000; count++) {
            links.get(0).send(1, new byte[2]);
        }
        acknowledgeAndReply(new SplittableRandom(1), 0);
        assertThat(received.get(1)).hasSize(1000);
        assertThat(links.get(0).framesSent()).isLessThan(40);
    }

    @Test
    void aSenderIsHeldBackUntilThePeerTakesFramesInOrIsLost() {
        AtomicInteger released = new AtomicInteger();
        links.get(0).send(1, new byte[Link.WINDOW_BYTES + (Link.WINDOW_FRAMES + 1) * FRAME_BYTES]);
        links.get(0).whenRoom(1, released::incrementAndGet);
        assertThat(inFlight).hasSize(Link.WINDOW_FRAMES);
        assertThat(released).hasValue(0);
        acknowledgeAndReply(new SplittableRandom(1), 0);
        assertThat(released).hasValue(1);

        links.get(0).send(1, new byte[2 * Link.WINDOW_BYTES]);
        links.get(0).whenRoom(1, released::incrementAndGet);
        links.get(0).whenDrained(released::incrementAndGet);
        listeners.get(0).onNodeLost(1, "gone");
        listeners.get(0).onNodeLost(1, "gone again");
        assertThat(released).hasValue(3);
        assertThat(losses).containsExactly("gone");
    }
}
