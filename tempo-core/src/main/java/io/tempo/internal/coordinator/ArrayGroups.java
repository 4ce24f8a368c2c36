package io.tempo.internal.coordinator;

import io.tempo.internal.checkpoint.Cut;
import java.util.HashSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the job's stepped arrays, and sorts them into groups by the messages between them. Only the
 * {@link StepCoordinator}'s strand uses it.
 */
final class ArrayGroups {
    private final NavigableMap<Long, SteppedArray> unretired = new TreeMap<>();
    private final Set<Long> made = new HashSet<>();
    private final NavigableMap<Long, ArrayGroup> groups = new TreeMap<>();
    private final Set<List<Long>> senderAndReceiver = new HashSet<>();

    void add(SteppedArray array) {
        unretired.put(array.number(), array);
        made.add(array.number());
    }

    void retire(SteppedArray array) {
        array.state = SteppedArray.State.RETIRED;
        unretired.remove(array.number());
    }

    /** Returns null for an array that is retired, or that is not made yet. */
    @Nullable
    SteppedArray find(long number) {
        return unretired.get(number);
    }

    boolean isMade(long number) {
        return made.contains(number);
    }

    boolean isRetired(long number) {
        return made.contains(number) && !unretired.containsKey(number);
    }

    /** Returns the arrays that are not retired, in the order made. */
    List<SteppedArray> all() {
        return List.copyOf(unretired.values());
    }

    List<SteppedArray> inState(SteppedArray.State state) {
        return unretired.values().stream().filter(array -> array.state == state).toList();
    }

    /** Returns the group's arrays that are made and not retired. */
    List<SteppedArray> arraysOf(ArrayGroup group) {
        return group.numbers.stream()
                .map(unretired::get)
                .filter(Objects::nonNull)
                .toList();
    }

    ArrayGroup groupOf(SteppedArray array) {
        return groupOf(array.number());
    }

    private ArrayGroup groupOf(long number) {
        return groups.computeIfAbsent(number, key -> {
            ArrayGroup alone = new ArrayGroup();
            alone.numbers.add(number);
            return alone;
        });
    }

    /** Notes that one array has sent to another, and merges their groups. It does nothing if either is retired. */
    void connect(long sender, long receiver) {
        if (!isRetired(sender) && !isRetired(receiver)) {
            senderAndReceiver.add(List.of(sender, receiver));
            join(groupOf(sender), groupOf(receiver));
        }
    }

    private void join(ArrayGroup group, ArrayGroup other) {
        if (!group.equals(other)) {
            group.absorb(other);
            other.numbers.forEach(number -> groups.put(number, group));
        }
    }

    boolean hasSent(SteppedArray sender, SteppedArray receiver) {
        return senderAndReceiver.contains(List.of(sender.number(), receiver.number()));
    }

    /** Restores the groups from the cuts that an earlier job has saved. */
    void restore(List<List<Cut>> saved) {
        for (List<Cut> cuts : saved) {
            ArrayGroup group = new ArrayGroup();
            group.cuts.addAll(cuts);
            group.numbers.addAll(cuts.getFirst().arrays().keySet());
            group.numbers.forEach(number -> groups.put(number, group));
        }
    }

    List<List<Cut>> cuts() {
        return groups.values().stream()
                .distinct()
                .map(group -> List.copyOf(group.cuts))
                .filter(cuts -> !cuts.isEmpty())
                .toList();
    }
}
