package io.tempo.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tempo.ArrayProxy;
import io.tempo.ArraySpec;
import io.tempo.Body;
import io.tempo.ChareProxy;
import io.tempo.LimitExceededException;
import io.tempo.Member;
import io.tempo.Slice;
import io.tempo.Tag;
import io.tempo.TempoException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Slices, arrays of arrays and buffers in sends and receives. Each is tried short and long, near and far. */
class BulkMessagesTest extends Contract {
    private static final Tag<double[]> REALS = Tag.of("reals");
    private static final Tag<int[][]> ROWS = Tag.of("rows");
    private static final Tag<ByteBuffer> BYTES = Tag.of("bytes");

    /** A side of 3 gives short messages, and one of 600 long ones. */
    private static final int[] SIDES = {3, 600};

    private record Labelled(String label, ByteBuffer bytes) {}

    private static double[] counting(int length, int first) {
        return IntStream.range(first, first + length).asDoubleStream().toArray();
    }

    private static int[][] grid(int rows, int columns) {
        return IntStream.range(0, rows)
                .mapToObj(row ->
                        IntStream.range(row * columns, (row + 1) * columns).toArray())
                .toArray(int[][]::new);
    }

    /** Runs a ring in which members 0 and 1 share a node, and the other neighbours do not if there are several. */
    private void inRing(Body<Member> body) {
        int last = far;
        tempo.join(tempo.array(ArraySpec.of(3).placedBy(index -> index < 2 ? 0 : last), body));
    }

    private static int next(Member self) {
        return (self.index() + 1) % self.size();
    }

    private static int previous(Member self) {
        return (self.index() + self.size() - 1) % self.size();
    }

    @Test
    void aColumnArrivesAsAPlainArrayOrInAnotherColumn() {
        inRing(self -> {
            for (int rows : SIDES) {
                double[] matrix = counting(4 * rows, self.index());
                self.sendSlice(next(self), REALS, Slice.strided(matrix, 1, rows, 1, 4));
                self.sendSlice(next(self), REALS, Slice.strided(matrix, 0, rows, 2, 4));
                Arrays.fill(matrix, -1);
                int first = previous(self);
                assertThat(self.receive(REALS))
                        .isEqualTo(IntStream.range(0, rows)
                                .mapToDouble(row -> first + 4 * row + 1)
                                .toArray());
                assertThat(self.receiveSlice(REALS, Slice.strided(matrix, 2, rows, 2, 4)))
                        .isEqualTo(2 * rows);
                assertThat(matrix)
                        .isEqualTo(IntStream.range(0, 4 * rows)
                                .mapToDouble(at -> at % 4 < 2 ? -1 : first + at - 2)
                                .toArray());
            }
        });
    }

    @Test
    void aSliceOutOfRangeIsRefusedWhenItIsMade() {
        double[] array = new double[10];
        List<Runnable> bad = List.of(
                () -> Slice.of(array, -1, 1),
                () -> Slice.of(array, 4, 7),
                () -> Slice.of(array, 11, 0),
                () -> Slice.of(array, 1, Integer.MAX_VALUE),
                () -> Slice.of("text", 0, 1),
                () -> Slice.strided(array, 1, 4, 1, 3),
                () -> Slice.strided(array, 0, -1, 1, 1),
                () -> Slice.strided(array, 0, 2, 3, 2),
                () -> Slice.strided(array, 0, 65537, 1, 65536));
        bad.forEach(call -> assertThatThrownBy(call::run).isInstanceOf(IllegalArgumentException.class));
        assertThat(Slice.strided(array, 0, 4, 1, 3).length()).isEqualTo(4);
        assertThat(Slice.of(array, 10, 0).length()).isZero();
        assertThatThrownBy(() -> tempo.send(tempo.proxy(), Tag.of("slice"), Slice.of(array, 0, 1)))
                .isInstanceOf(TempoException.class)
                .hasMessageContaining("sendSlice");
    }

    @Test
    void aMessageThatIsTooLongForAWaitingReceiveStaysAndLeavesItsSliceAlone() {
        inRing(self -> {
            double[] into = new double[2000];
            self.sleep(MOMENT.multipliedBy(self.index() % 2));
            self.send(next(self), REALS, counting(1001, 1));
            assertThatThrownBy(() -> self.receiveSlice(REALS, Slice.of(into, 0, 1000)))
                    .isInstanceOf(LimitExceededException.class);
            assertThat(into).containsOnly(0);
            assertThat(self.receiveSlice(REALS, Slice.of(into, 5, 1500))).isEqualTo(1001);
            assertThat(Arrays.copyOfRange(into, 4, 1007)).startsWith(0, 1, 2).endsWith(1001, 0);
        });
    }

    @Test
    @FewSeeds(oneIn = 20)
    void shortAndLongMessagesFromTwoSendersKeepTheirOrderInOneArray() {
        int[] lengths = {1, 600, 70_000, 2, 513, 40_000, 40_000, 1};
        inRing(self -> {
            if (self.index() > 0) {
                for (int count = 0; count < 3 * lengths.length; count++) {
                    self.send(0, REALS, counting(lengths[count % lengths.length], 100 * self.index() + count));
                }
                return;
            }
            double[] into = new double[70_000];
            int[] counts = new int[3];
            for (int message = 0; message < 6 * lengths.length; message++) {
                int length = self.receiveInto(REALS, into);
                int sender = (int) into[0] / 100;
                int count = counts[sender]++;
                assertThat(Arrays.equals(
                                Arrays.copyOf(into, length),
                                counting(lengths[count % lengths.length], 100 * sender + count)))
                        .as("message %d of member %d", count, sender)
                        .isTrue();
            }
        });
    }

    @Test
    @FewSeeds(oneIn = 20)
    void aReceiveThatIsInterruptedAgainAndAgainLosesNothingAndItsArrayIsLeftAlone() {
        int length = 300_000;
        ChareProxy receiver = tempo.spawn(self -> {
            double[] into = new double[length];
            for (int message = 0; message < 3; ) {
                try {
                    // The receive takes in what has arrived, and throws where it would park.
                    Thread.currentThread().interrupt();
                    self.receiveInto(REALS, into);
                    assertThat(Arrays.equals(into, counting(length, message++))).isTrue();
                } catch (CancellationException interrupted) {
                    assertThat(Thread.interrupted()).isTrue();
                    Arrays.fill(into, -1);
                    self.sleep(Duration.ofNanos(200_000));
                    assertThat(Arrays.stream(into).allMatch(element -> element == -1))
                            .isTrue();
                }
            }
        });
        tempo.join(tempo.spawn(far, self -> {
            for (int message = 0; message < 3; message++) {
                self.send(receiver, REALS, counting(length, message));
            }
        }));
        tempo.join(receiver);
    }

    @Test
    void aRectangularArrayOfArraysArrivesWholeOrInTheReceiversRows() {
        inRing(self -> {
            for (int rows : SIDES) {
                int[][] grid = grid(rows, 5);
                self.send(next(self), ROWS, grid);
                self.send(next(self), ROWS, grid);
                grid[1][1] = -1;
                assertThat(self.receive(ROWS)).isDeepEqualTo(grid(rows, 5));
                assertThatThrownBy(() -> self.receiveInto(ROWS, new int[5][rows]))
                        .isInstanceOf(IllegalArgumentException.class);
                assertThatThrownBy(() -> self.receiveInto(ROWS, new int[rows - 1][5]))
                        .isInstanceOf(LimitExceededException.class);
                int[] secondRow = grid[1];
                assertThat(self.receiveInto(ROWS, grid)).isEqualTo(5 * rows);
                assertThat(grid).isDeepEqualTo(grid(rows, 5));
                assertThat(grid[1]).isSameAs(secondRow);
            }
        });
    }

    @Test
    void raggedAndRepeatedRowsArriveAsTheyAre() {
        inRing(self -> {
            int[] row = new int[2000];
            self.send(next(self), ROWS, new int[][] {row, row});
            self.send(next(self), ROWS, new int[][] {row, null, {1}});
            int[][] repeated = self.receive(ROWS);
            assertThat(repeated[0]).isSameAs(repeated[1]).hasSize(2000);
            assertThat(Arrays.deepEquals(self.receive(ROWS), new int[][] {row, null, {1}}))
                    .isTrue();
            assertThatThrownBy(() -> self.receiveInto(ROWS, new int[][] {{1}, {}}))
                    .hasMessageContaining("differ in length");
        });
    }

    @Test
    void aBufferIsSentAsItsRemainingBytes() {
        inRing(self -> {
            for (int length : new int[] {5, 5000}) {
                ByteBuffer direct = ByteBuffer.allocateDirect(length + 3).order(ByteOrder.LITTLE_ENDIAN);
                IntStream.range(0, direct.capacity()).forEach(at -> direct.put(at, (byte) at));
                direct.position(2).limit(2 + length);
                self.send(next(self), BYTES, direct);
                self.send(next(self), BYTES, direct.asReadOnlyBuffer());
                self.send(next(self), Tag.of("labelled"), new Labelled("x", direct));
                assertThat(direct.position()).isEqualTo(2);

                ByteBuffer received = self.receive(BYTES);
                assertThat(received).isEqualTo(direct);
                assertThat(List.of(
                                received.position(), received.arrayOffset(), received.array().length, received.order()))
                        .containsExactly(0, 0, length, ByteOrder.LITTLE_ENDIAN);
                ByteBuffer into = ByteBuffer.allocateDirect(length + 9).position(4);
                assertThat(self.receiveInto(BYTES, into)).isEqualTo(length);
                assertThat(into.limit(4 + length)).isEqualTo(direct);
                assertThat(self.receive(Tag.<Labelled>of("labelled"))).isEqualTo(new Labelled("x", direct));
            }
        });
    }

    @Test
    void aCapturedBufferReadsTheSameOnEveryNode() {
        ByteBuffer buffer =
                ByteBuffer.wrap(new byte[] {1, 2, 3, 4, 5}).position(2).limit(4);
        assertThat(tempo.<List<Integer>>compute(
                        4, self -> List.of((int) buffer.get(1), buffer.position(), buffer.limit(), buffer.capacity())))
                .containsOnly(List.of(2, 2, 4, 5));
    }

    @Test
    void transferTreatsABufferAndASliceAsSendDoes() {
        inRing(self -> {
            self.transfer(
                    next(self), BYTES, ByteBuffer.wrap(new byte[] {1, 2, 3}).position(1));
            assertThat(self.receive(BYTES).array()).containsExactly(2, 3);
            assertThatThrownBy(() -> self.transfer(next(self), Tag.of("slice"), Slice.of(new int[2], 0, 1)))
                    .hasMessageContaining("Slice");
        });
    }

    @Test
    void eachMemberGetsItsOwnCopyOfWhatIsSentToAll() {
        ArrayProxy members = tempo.array(4, self -> {
            int[][] grid = self.receive(ROWS);
            ByteBuffer bytes = self.receive(BYTES);
            assertThat(grid).isDeepEqualTo(grid(2, 2));
            assertThat(bytes.get()).isEqualTo((byte) 7);
            grid[0][0] = -1;
            bytes.put(0, (byte) 0);
        });
        tempo.sendAll(members, ROWS, grid(2, 2));
        tempo.sendAll(members, BYTES, ByteBuffer.wrap(new byte[] {7}));
        tempo.join(members);
    }
}
