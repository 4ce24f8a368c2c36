package io.tempo.internal.team;

import static org.assertj.core.api.Assertions.assertThat;

import com.typesafe.config.ConfigFactory;
import io.tempo.Op;
import io.tempo.internal.address.Placement;
import io.tempo.internal.address.RankMap;
import io.tempo.internal.codec.Codec;
import io.tempo.internal.collective.Barrier;
import io.tempo.internal.collective.Reduction;
import io.tempo.internal.collective.base.AlgorithmTable;
import io.tempo.internal.collective.base.LocalRank;
import io.tempo.internal.settings.Settings;
import io.tempo.spi.Strand;
import java.lang.reflect.Proxy;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

@ParameterizedClass
@MethodSource("sizes")
class CombiningTreeTest {
    private static final ClassLoader LOADER = CombiningTreeTest.class.getClassLoader();
    private static final AlgorithmTable ALGORITHMS = new AlgorithmTable(Settings.load(ConfigFactory.empty(), LOADER));

    record Size(int slots, int cores) {}

    private final TreeShape shape;
    private final CombiningTree tree;
    private final LocalRank localRank;
    private final List<Integer> arrivalOrder;

    static Stream<Size> sizes() {
        return Stream.of(1, 2, 3, 9, 64, 65, 129, 1000, 9001)
                .flatMap(slots -> Stream.of(1, 2, 7, 64, 192).map(cores -> new Size(slots, cores)));
    }

    CombiningTreeTest(Size size) {
        shape = new TreeShape(size.slots, size.cores);
        tree = new CombiningTree(shape);
        localRank = new LocalRank(
                new Codec(LOADER, 1 << 20, 100), ALGORITHMS, new RankMap(new Placement.Blocks(size.slots, 1)), 0);
        arrivalOrder = new ArrayList<>(IntStream.range(0, size.slots).boxed().toList());
        Collections.shuffle(arrivalOrder, new Random(size.slots + size.cores));
    }

    @Test
    void noCounterIsWrittenByMoreThanAFewCores() {
        Map<Integer, Set<Integer>> blocksByNode = new HashMap<>();
        Map<Integer, Integer> writesByNode = new HashMap<>();
        for (int slot : arrivalOrder) {
            TreeShape.Node waitsAt = tree.arrive(slot, new Barrier(localRank, Barrier.BLOCKING));
            for (TreeShape.Node node = shape.leafOf(slot);
                    node != null;
                    node = node.equals(waitsAt) ? null : node.parent) {
                blocksByNode.computeIfAbsent(node.id, id -> new HashSet<>()).add(shape.blockOf(slot));
                writesByNode.merge(node.id, 1, Integer::sum);
            }
        }
        assertThat(blocksByNode.values()).allMatch(blocks -> blocks.size() <= 8);
        assertThat(shape.nodes).allMatch(node -> writesByNode.get(node.id) == node.inputs);
    }

    @Test
    void onlyTheLastToArriveLeadsAndTheOthersWakeEachOtherOnce() {
        Queue<Integer> running = new ArrayDeque<>();
        TreeShape.Node[] waitsAt = new TreeShape.Node[shape.slots];
        for (int slot : arrivalOrder) {
            assertThat(running).isEmpty();
            waitsAt[slot] = tree.arrive(slot, new Barrier(localRank, Barrier.BLOCKING));
            if (waitsAt[slot] == null) {
                running.add(slot);
            } else {
                tree.willPark(slot, waitsAt[slot], onWake(() -> running.add(slot)));
            }
        }
        List<Integer> released = new ArrayList<>();
        for (Integer slot = running.poll(); slot != null && released.size() <= shape.slots; slot = running.poll()) {
            released.add(slot);
            tree.release(slot, waitsAt[slot]);
        }
        assertThat(released.stream().sorted())
                .isEqualTo(arrivalOrder.stream().sorted().toList());
        assertThat(tree.hasMismatch()).isFalse();
    }

    @Test
    void anAbortWakesAllThatHaveArrived() {
        Set<Integer> woken = new HashSet<>();
        List<Integer> early = arrivalOrder.subList(1, shape.slots);
        for (int slot : early) {
            tree.willPark(
                    slot, tree.arrive(slot, new Barrier(localRank, Barrier.BLOCKING)), onWake(() -> woken.add(slot)));
        }
        tree.wakeAll();
        assertThat(woken).isEqualTo(Set.copyOf(early));
        assertThat(tree.partIn(arrivalOrder.getFirst())).isNull();
    }

    @Test
    void oneMemberWithAnotherCallIsNoticed() {
        for (int slot : arrivalOrder) {
            Object value = slot == arrivalOrder.get(shape.slots / 2) ? new double[2] : new double[1];
            tree.arrive(slot, Reduction.toAll(localRank, slot, "allreduce", value, Op.sum()));
        }
        assertThat(tree.hasMismatch()).isEqualTo(shape.slots > 1);
    }

    private static Strand onWake(Runnable action) {
        return (Strand) Proxy.newProxyInstance(LOADER, new Class<?>[] {Strand.class}, (proxy, method, arguments) -> {
            action.run();
            return null;
        });
    }
}
