package io.tempo.internal.chare;

import io.tempo.ChareStoppedError;
import io.tempo.internal.address.Id;
import io.tempo.internal.address.Ref;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The nodes that run in this JVM. A typed proxy is only an address, so a call through one finds its caller here. */
final class NodeRegistry {
    private static final Map<Integer, List<Node>> NODES_BY_JOB = new ConcurrentHashMap<>();

    private NodeRegistry() {}

    static void add(Node node) {
        NODES_BY_JOB.merge(
                node.job,
                List.of(node),
                (known, added) -> Stream.concat(known.stream(), added.stream())
                        .sorted(Comparator.comparingInt(each -> each.index))
                        .toList());
    }

    static void remove(Node node) {
        NODES_BY_JOB.computeIfPresent(
                node.job,
                (job, known) -> known.size() == 1
                        ? null
                        : known.stream()
                                .filter(each -> each.index != node.index)
                                .toList());
    }

    /** Runs {@code action} in the caller's chare. A thread that is none gets an inbox for just that long. */
    static <R extends @Nullable Object> R asChare(Ref target, Function<LocalChare, R> action) {
        List<Node> nodes = NODES_BY_JOB.get(target.id().job());
        if (nodes == null) {
            throw closed(target);
        }
        for (Node node : nodes) {
            if (node.scheduler.currentTask() instanceof LocalChare caller) {
                caller.enter();
                return action.apply(caller);
            }
        }
        LocalChare inbox = nodes.getFirst().spawner.host(Id.Kind.INBOX);
        try {
            inbox.enter();
            return action.apply(inbox);
        } catch (ChareStoppedError closing) {
            throw closed(target);
        } finally {
            inbox.stop();
        }
    }

    /** Only a chare has a body to unwind. A host thread gets what its {@code catch (Exception e)} expects. */
    static RuntimeException closed(Object subject) {
        String message = "The job of " + subject + " is closed.";
        if (StackTraces.isChareThread()) {
            throw new ChareStoppedError(message);
        }
        return new IllegalStateException(message);
    }
}
