package io.tempo.internal.bulk;

import static org.assertj.core.api.Assertions.assertThat;

import io.tempo.internal.codec.value.PrimitiveArray;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class RegionTest {
    /** A region of ints, and the indices that its elements have in {@code storage}. */
    private record Sample(Region region, List<Integer> indices) {}

    private static Sample randomSample(SplittableRandom random, int[] storage, int start, int end, int depth) {
        int choice = random.nextInt(depth == 0 ? 2 : 4);
        if (choice == 0) {
            int length = random.nextInt(end - start + 1);
            return new Sample(
                    Region.ofRange(storage, start, length),
                    IntStream.range(start, start + length).boxed().toList());
        }
        if (choice == 1) {
            int block = random.nextInt(1, 9);
            int stride = block + random.nextInt(3);
            List<Integer> indices = IntStream.range(start, end)
                    .filter(at -> (at - start) % stride < block)
                    .boxed()
                    .toList();
            return new Sample(Region.ofBlocks(storage, start, indices.size(), block, stride), indices);
        }
        if (choice == 2) {
            Sample whole = randomSample(random, storage, start, end, depth - 1);
            int from = random.nextInt(whole.indices.size() + 1);
            int to = random.nextInt(from, whole.indices.size() + 1);
            return new Sample(whole.region.part(from, to - from), whole.indices.subList(from, to));
        }
        int middle = (start + end) / 2;
        List<Sample> parts = List.of(
                randomSample(random, storage, middle, end, depth - 1),
                randomSample(random, storage, start, start, 0),
                randomSample(random, storage, start, start, 0),
                randomSample(random, storage, start, middle, depth - 1));
        return new Sample(
                Region.joined(parts.stream().map(Sample::region).toList()),
                parts.stream().flatMap(part -> part.indices.stream()).toList());
    }

    @Property(tries = 500, seed = "1")
    void aRegionReadsAndWritesExactlyItsElementsInAnyPieces(@ForAll long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        int[] storage = IntStream.range(0, 200).toArray();
        Sample sample = randomSample(random, storage, 3, 200, 3);
        int length = sample.indices.size();
        int cut = random.nextInt(length + 1);
        assertThat(Arrays.stream((int[]) sample.region.copy()).boxed()).isEqualTo(sample.indices);

        ByteBuffer bytes = ByteBuffer.allocate(Integer.BYTES * length).order(ByteOrder.LITTLE_ENDIAN);
        sample.region.encode(0, cut, bytes);
        sample.region.encode(cut, length - cut, bytes);
        Arrays.fill(storage, -1);
        cut = random.nextInt(length + 1);
        sample.region.decode(bytes.flip(), 0, cut);
        sample.region.decode(bytes, cut, length - cut);
        assertThat(storage)
                .isEqualTo(IntStream.range(0, 200)
                        .map(at -> sample.indices.contains(at) ? at : -1)
                        .toArray());
    }

    @Test
    void onlyARectangleOfPrimitiveArraysHasARegion() {
        assertThat(Region.of(new long[2][3][4]).shape().describe()).isEqualTo("long[2][3][4]");
        assertThat(Region.of(new long[0][]).copy()).isEqualTo(new long[0][]);
        assertThat(Region.of(new int[][] {{1}, {2, 3}})).isNull();
        assertThat(Region.of(new int[][] {{1}, null})).isNull();
        assertThat(Region.of(new int[][][] {{{1}, {2}}, {{3}, {}}})).isNull();
        assertThat(Region.of(new Object[] {new int[1]})).isNull();
        assertThat(Region.of(new String[1][1])).isNull();
    }

    @Test
    void aShapeSurvivesItsEncoding() {
        for (Object value :
                List.of(new char[5], new float[2][0][0], ByteBuffer.allocate(3).order(ByteOrder.LITTLE_ENDIAN))) {
            Shape shape = Region.of(value).shape();
            ByteBuffer encoded = ByteBuffer.allocate(shape.encodedBytes());
            shape.encode(encoded);
            assertThat(Shape.decode(encoded.flip())).isEqualTo(shape);
        }
    }

    @Test
    void thePoolHandsOutAnArrayOnceAndOnlyForItsOwnTypeAndLength() {
        ArrayPool pool = new ArrayPool();
        long[] array = new long[1000];
        pool.recycle(array);
        assertThat(pool.take(Shape.flat(PrimitiveArray.DOUBLES, 1000))).isInstanceOf(double[].class);
        assertThat(pool.take(Shape.flat(PrimitiveArray.LONGS, 999))).isNotSameAs(array);
        assertThat(pool.take(Shape.flat(PrimitiveArray.LONGS, 1000))).isSameAs(array);
        assertThat(pool.take(Shape.flat(PrimitiveArray.LONGS, 1000))).isNotSameAs(array);
    }
}
