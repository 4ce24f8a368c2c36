package io.tempo.internal.coordinator;

import static org.assertj.core.api.Assertions.assertThat;

import io.tempo.internal.address.CollectionRef;
import io.tempo.internal.address.Placement;
import io.tempo.internal.checkpoint.Cut;
import io.tempo.internal.testing.ManualCluster;
import java.util.Arrays;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class ArrayGroupsTest {
    @AutoClose
    private final ManualCluster cluster = new ManualCluster(1);

    private final ArrayGroups groups = new ArrayGroups();

    private SteppedArray make(long number) {
        CollectionRef ref =
                CollectionRef.of(SteppedArray.idOf(ManualCluster.JOB, number, ""), new Placement.Blocks(1, 1));
        SteppedArray array = new SteppedArray(ref, null, new byte[0], cluster.node(0).context, new long[1]);
        groups.add(array);
        return array;
    }

    private static Cut cutAt(long step, long... numbers) {
        SortedMap<Long, Cut.Entry> entries = new TreeMap<>();
        Arrays.stream(numbers).forEach(number -> entries.put(number, new Cut.Entry(step, null)));
        return new Cut(entries);
    }

    @Test
    void aMessageJoinsTheWholeGroupsOfItsSenderAndItsReceiver() {
        List<SteppedArray> arrays = List.of(make(1), make(2), make(3), make(4));
        SteppedArray apart = make(5);
        groups.connect(1, 2);
        groups.connect(4, 3);
        groups.connect(2, 3);
        for (SteppedArray array : arrays) {
            assertThat(groups.arraysOf(groups.groupOf(array))).isEqualTo(arrays);
        }
        assertThat(groups.arraysOf(groups.groupOf(apart))).containsExactly(apart);
    }

    @Test
    void anArrayThatHasEndedForGoodJoinsNoGroups() {
        SteppedArray first = make(1);
        groups.retire(make(2));
        make(3);
        groups.connect(1, 2);
        groups.connect(2, 3);
        assertThat(groups.arraysOf(groups.groupOf(first))).containsExactly(first);
    }

    @Test
    void aRestoredGroupWaitsForTheArraysThatAreNotMadeYet() {
        List<List<Cut>> saved = List.of(List.of(cutAt(20, 1, 2), cutAt(10, 1, 2)));
        groups.restore(saved);
        SteppedArray first = make(1);
        assertThat(groups.isRetired(2)).isFalse();
        SteppedArray second = make(2);
        assertThat(groups.arraysOf(groups.groupOf(first))).containsExactly(first, second);
        assertThat(groups.cuts()).isEqualTo(saved);
    }

    @Test
    void joinedGroupsKeepOneCutThatIsMadeOfTheirNewest() {
        groups.restore(List.of(List.of(cutAt(20, 1, 2), cutAt(10, 1, 2)), List.of(cutAt(20, 3), cutAt(5, 3))));
        groups.connect(1, 3);
        assertThat(groups.cuts()).containsExactly(List.of(cutAt(20, 1, 2, 3)));
    }
}
