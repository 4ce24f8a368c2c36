package io.tempo.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tempo.ChareProxy;
import io.tempo.Member;
import io.tempo.Shared;
import io.tempo.Tag;
import io.tempo.TempoException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class SharingTest extends Contract {
    private static final Tag<Shared<Table>> TABLE = Tag.of("table");

    private record Table(String name, List<long[]> rows) {}

    @Test
    void theMembersOfANodeReadOneCopyOfTheValueAsItWasShared() {
        long[] original = LongStream.range(0, 100).toArray();
        Shared<long[]> table = tempo.share(original);
        Arrays.fill(original, -1);
        run(7, self -> {
            assertThat(table.get()).isEqualTo(LongStream.range(0, 100).toArray());
            Member neighbours = self.split(self.node(), 0);
            Tag<long[]> copy = Tag.of("copy");
            neighbours.transfer((neighbours.index() + 1) % neighbours.size(), copy, table.get());
            assertThat(neighbours.receive(copy)).isSameAs(table.get());
        });
        table.release();
    }

    @Test
    @FewSeeds(oneIn = 20)
    void aLargeValueFromAWorkerOutlivesTheChareThatSharedIt() {
        ChareProxy main = tempo.proxy();
        tempo.join(tempo.spawn(far, self -> {
            List<long[]> rows = IntStream.range(0, 30)
                    .mapToObj(row -> LongStream.range(row, row + 12_000).toArray())
                    .toList();
            self.send(main, TABLE, self.share(new Table("squares", rows)));
            rows.getFirst()[0] = -1;
        }));
        Shared<Table> table = tempo.receive(TABLE);
        tempo.join(tempo.group(self -> {
            assertThat(table.get().rows).hasSize(30);
            for (int row = 0; row < 30; row++) {
                assertThat(Arrays.equals(
                                table.get().rows.get(row),
                                LongStream.range(row, row + 12_000).toArray()))
                        .isTrue();
            }
        }));
        table.release();
    }

    @Test
    void afterAReleaseOnAnyNodeGetThrowsOnEvery() {
        Shared<String> read = tempo.share("read");
        Shared<String> unread = tempo.share("unread");
        run(4, self -> {
            assertThat(read.get()).isEqualTo("read");
            self.barrier();
            if (self.index() >= 2) {
                read.release();
                unread.release();
                assertThatThrownBy(read::get).isInstanceOf(IllegalStateException.class);
            }
            self.bcast(3, null);
            assertThatThrownBy(read::get).hasMessageContaining("has been released");
            assertThatThrownBy(unread::get).hasMessageContaining("has been released");
        });
        assertThatThrownBy(read::get).isInstanceOf(IllegalStateException.class);
    }

    @Test
    void aGetThatRacesAReleaseGivesTheValueOrThrows() {
        run(3, self -> {
            Shared<int[]> value = self.bcast(1, self.index() == 1 ? self.share(new int[] {42}) : null);
            if (self.index() == 0) {
                self.sleep(Duration.ofNanos(60_000));
                value.release();
            }
            try {
                assertThat(value.get()).containsExactly(42);
            } catch (IllegalStateException released) {
                assertThat(released).hasMessageContaining("has been released");
            }
            self.barrier();
            assertThatThrownBy(value::get).isInstanceOf(IllegalStateException.class);
        });
    }

    @Test
    void handlesAreValuesAndMayBeInsideASharedValue() {
        Shared<String> nothing = tempo.share(null);
        Shared<Map<Shared<String>, Integer>> outer = tempo.share(new HashMap<>(Map.of(nothing, 1)));
        assertThat(tempo.fork(
                                far,
                                self -> outer.get().keySet().iterator().next().get())
                        .await())
                .isNull();
        assertThat(tempo.fork(far, self -> outer.get().get(nothing)).await()).isEqualTo(1);
        assertThat(tempo.fork(far, self -> outer).await()).isEqualTo(outer).isNotEqualTo(nothing);
        outer.release();
        nothing.release();
    }

    @Test
    void aValueThatCannotBeCopiedIsRefusedAtOnce() {
        assertThatThrownBy(() -> tempo.share(new ArrayList<>(List.of(Thread.currentThread()))))
                .isInstanceOf(TempoException.class)
                .hasMessageContaining("Thread");
    }

    @Test
    void threadsOfTheProgramAndOperatorsMayBeTheFirstToGet() {
        Shared<int[]> factors = tempo.share(new int[] {2, 3});
        Shared<Integer> one = tempo.fork(far, self -> self.share(1)).await();
        run(3, self -> {
            int got = CompletableFuture.supplyAsync(() -> factors.get()[1], task -> new Thread(task).start())
                    .join();
            assertThat(got).isEqualTo(3);
            assertThat(self.allreduce(1, (left, right) -> left + right + one.get()))
                    .isEqualTo(5);
        });
        factors.release();
        one.release();
    }
}
