package io.tempo.internal.shared.handle;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** Lists the stores of the nodes that run in this JVM. A handle holds only numbers, and finds its node here. */
public final class SharedStores {
    private static final Map<Integer, List<SharedStore>> BY_JOB = new ConcurrentHashMap<>();

    private SharedStores() {}

    public static void add(int job, SharedStore store) {
        BY_JOB.merge(
                job,
                List.of(store),
                (known, added) -> Stream.concat(known.stream(), added.stream()).toList());
    }

    public static void remove(int job, SharedStore store) {
        BY_JOB.computeIfPresent(job, (unused, known) -> {
            List<SharedStore> others =
                    known.stream().filter(each -> !each.equals(store)).toList();
            return others.isEmpty() ? null : others;
        });
    }

    /** Returns none if the job is closed, and several if it is simulated. */
    static List<SharedStore> of(int job) {
        return BY_JOB.getOrDefault(job, List.of());
    }
}
