package io.tempo.internal.base;

import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Lists, for each job, one part of each of its nodes in this JVM. A proxy holds only an address, so a call through it
 * finds its node in such a list.
 */
public final class JobNodes<T> {
    private final Map<Integer, List<T>> byJob = new ConcurrentHashMap<>();
    private final Function<T, NodeContext> nodeOf;

    public JobNodes(Function<T, NodeContext> nodeOf) {
        this.nodeOf = nodeOf;
    }

    public void add(T part) {
        byJob.merge(
                nodeOf.apply(part).job(),
                List.of(part),
                (known, added) -> Stream.concat(known.stream(), added.stream())
                        .sorted(Comparator.comparingInt(this::indexOf))
                        .toList());
    }

    public void remove(T part) {
        byJob.computeIfPresent(
                nodeOf.apply(part).job(),
                (job, known) -> known.size() == 1
                        ? null
                        : known.stream()
                                .filter(each -> indexOf(each) != indexOf(part))
                                .toList());
    }

    /** Returns some part, of any job, that {@code isChosen} accepts. */
    public Optional<T> findAny(Predicate<T> isChosen) {
        return byJob.values().stream().flatMap(List::stream).filter(isChosen).findAny();
    }

    private int indexOf(T part) {
        return nodeOf.apply(part).index();
    }

    /** Returns the part of {@code preferred} if that is a node of the job, else of the job's first node, or null. */
    @SuppressWarnings("ReferenceEquality") // Two jobs in one JVM can have equal settings and numbers.
    public @Nullable T find(int job, @Nullable NodeContext preferred) {
        List<T> parts = byJob.get(job);
        if (parts == null) {
            return null;
        }
        for (int at = 1; at < parts.size(); at++) {
            if (nodeOf.apply(parts.get(at)) == preferred) {
                return parts.get(at);
            }
        }
        return parts.getFirst();
    }
}
