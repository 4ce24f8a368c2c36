package io.tempo.simulator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tempo.ArrayProxy;
import io.tempo.ChareProxy;
import io.tempo.DeadlockException;
import io.tempo.Member;
import io.tempo.Tag;
import io.tempo.Tempo;
import java.time.Duration;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/** Runs jobs whose trees have three levels, on links that lose frames. */
class DeepTreesTest {
    private static final String SETTINGS = "tempo { tree-fan-out = 2, simulation.frame-loss = 0.01 }";
    private static final int NODES = 12;
    private static final int SENDS = 20;
    private static final Tag<int[]> NUMBERED = Tag.of("numbered");

    /** Tells whether a member's send of this number is for a receiver. Kind 0 is to all, 1 to its half, and 2 to one. */
    private static boolean isFor(int sender, int number, int receiver) {
        return switch (kindOf(sender, number)) {
            case 0 -> true;
            case 1 -> sender % 2 == receiver % 2;
            default -> receiver == (sender + number) % (2 * NODES);
        };
    }

    private static int kindOf(int sender, int number) {
        return new SplittableRandom(31L * sender + number).nextInt(3);
    }

    @Simulated(nodes = NODES, seeds = 20, settings = SETTINGS)
    void sendsToAllToASplitAndToOneKeepTheirOrder(Tempo tempo) {
        List<Integer> checked = tempo.compute(2 * NODES, self -> {
            Member half = self.split(self.index() % 2, self.index());
            for (int number = 0; number < SENDS; number++) {
                // Every fourth value is long enough to travel in chunks, and to go into a posted array.
                int[] value = new int[number % 4 == 0 ? 2000 : 1];
                value[0] = number;
                switch (kindOf(self.index(), number)) {
                    case 0 -> self.sendAll(self.collection(), NUMBERED, value);
                    case 1 -> half.sendAll(half.collection(), NUMBERED, value);
                    default -> self.send((self.index() + number) % self.size(), NUMBERED, value);
                }
            }
            int senders = 0;
            for (; senders < self.size(); senders++) {
                for (int number = 0; number < SENDS; number++) {
                    if (isFor(senders, number, self.index())) {
                        int[] value = new int[number % 4 == 0 ? 2000 : 1];
                        if (kindOf(senders, number) == 1) {
                            half.receiveInto(NUMBERED.from(half.collection().at(senders / 2)), value);
                        } else {
                            self.receiveInto(NUMBERED.from(self.collection().at(senders)), value);
                        }
                        assertThat(value[0]).isEqualTo(number);
                    }
                }
            }
            return senders;
        });
        assertThat(checked).hasSize(2 * NODES).containsOnly(2 * NODES);
    }

    @Simulated(nodes = NODES, seeds = 20, settings = SETTINGS)
    void aCollectionsEndArrivesBehindItsMessages(Tempo tempo) {
        ChareProxy main = tempo.proxy();
        tempo.join(tempo.array(NODES, self -> self.send(main, NUMBERED, new int[] {self.index()})));
        assertThat(IntStream.range(0, NODES)
                        .map(unused -> tempo.poll(NUMBERED, Duration.ZERO)
                                .orElseThrow()
                                .value()[0]))
                .containsExactlyInAnyOrderElementsOf(
                        IntStream.range(0, NODES).boxed().toList());
    }

    @Simulated(nodes = NODES, seeds = 3, settings = SETTINGS)
    void aCycleAmongTheLeavesIsFoundWhileAnotherChareRuns(Tempo tempo) {
        ChareProxy busy = tempo.spawn(1, self -> {
            while (true) {
                self.sleep(Duration.ofMillis(500));
            }
        });
        ArrayProxy members = tempo.array(NODES, self -> {
            if (self.index() >= NODES - 2) {
                self.receive(2 * NODES - 3 - self.index(), NUMBERED);
            }
        });
        assertThatThrownBy(() -> tempo.join(members))
                .isInstanceOf(DeadlockException.class)
                .hasMessageContaining("[10]");
        assertThat(tempo.now()).isLessThan(Duration.ofSeconds(6));
        tempo.stop(busy);
    }
}
