package io.tempo.internal.codec.serializer;

import static org.assertj.core.api.Assertions.assertThat;

import io.tempo.internal.codec.CopyPath;
import java.util.List;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;
import java.util.random.RandomGeneratorFactory;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

class RandomGeneratorSerializerTest {
    /** SecureRandom does not repeat itself, whatever its seed. */
    static Stream<String> algorithms() {
        return RandomGeneratorFactory.all()
                .filter(factory -> !factory.isStochastic())
                .map(RandomGeneratorFactory::name);
    }

    private static RandomGenerator used(String algorithm, int draws) {
        RandomGenerator generator = RandomGeneratorFactory.of(algorithm).create(42L);
        for (int draw = 0; draw < draws; draw++) {
            generator.nextInt();
        }
        return draws % 2 == 0 ? generator : forked(generator);
    }

    private static RandomGenerator forked(RandomGenerator generator) {
        return switch (generator) {
            case RandomGenerator.SplittableGenerator splittable -> splittable.split();
            case RandomGenerator.JumpableGenerator jumpable -> jumpable.copyAndJump();
            default -> generator;
        };
    }

    private static List<Object> futureOf(RandomGenerator generator) {
        return List.of(
                generator.longs(40).boxed().toList(),
                generator.nextInt(),
                generator.nextGaussian(),
                forked(generator).nextLong(),
                generator.nextDouble());
    }

    @ParameterizedTest
    @MethodSource("algorithms")
    void theCopyAndTheOriginalGoOnAsAnUntouchedTwinDoes(String algorithm) {
        for (CopyPath path : CopyPath.values()) {
            for (int draws : new int[] {0, 1, 6, 1000, 1001}) {
                RandomGenerator original = used(algorithm, draws);
                RandomGenerator copy = path.copy(original);
                List<Object> expected = futureOf(used(algorithm, draws));
                assertThat(copy).hasSameClassAs(original);
                assertThat(futureOf(copy)).isEqualTo(expected);
                assertThat(futureOf(original)).isEqualTo(expected);
            }
        }
    }

    @ParameterizedTest
    @EnumSource
    void aGeneratorThatIsHeldTwiceStaysOne(CopyPath path) {
        SplittableRandom shared = new SplittableRandom(1);
        SplittableRandom[] copy = path.copy(new SplittableRandom[] {shared, null, shared});
        assertThat(copy[0]).isSameAs(copy[2]).isNotSameAs(shared);
        assertThat(path.copy(new java.util.ArrayList<>(List.of(shared)))
                        .getFirst()
                        .nextLong())
                .isEqualTo(shared.nextLong());
    }
}
