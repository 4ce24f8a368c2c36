package io.tempo.internal.actor;

import io.tempo.ChareStoppedError;
import io.tempo.internal.address.Id;
import io.tempo.internal.address.Ref;
import io.tempo.internal.chare.CurrentChare;
import io.tempo.internal.chare.LocalChare;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Lists the nodes that run in this JVM. A typed proxy holds only an address, so a call through it finds its node here.
 */
public final class NodeRegistry {
    private static final Map<Integer, List<ActorRuntime>> NODES_BY_JOB = new ConcurrentHashMap<>();

    private NodeRegistry() {}

    public static void add(ActorRuntime runtime) {
        NODES_BY_JOB.merge(
                runtime.node().job(),
                List.of(runtime),
                (known, added) -> Stream.concat(known.stream(), added.stream())
                        .sorted(Comparator.comparingInt(each -> each.node().index()))
                        .toList());
    }

    public static void remove(ActorRuntime runtime) {
        NODES_BY_JOB.computeIfPresent(
                runtime.node().job(),
                (job, known) -> known.size() == 1
                        ? null
                        : known.stream()
                                .filter(each ->
                                        each.node().index() != runtime.node().index())
                                .toList());
    }

    @SuppressWarnings("ReferenceEquality") // Two jobs in one JVM can have equal settings and numbers.
    static ActorRuntime of(LocalChare chare) {
        return NODES_BY_JOB.getOrDefault(chare.node.job(), List.of()).stream()
                .filter(runtime -> runtime.node() == chare.node)
                .findFirst()
                .orElseThrow(() -> CurrentChare.jobClosed(chare.ref));
    }

    /**
     * Runs {@code action} as the calling chare. A thread that runs no chare of the target's job gets a temporary inbox.
     */
    static <R extends @Nullable Object> R asChare(Ref target, BiFunction<ActorRuntime, LocalChare, R> action) {
        List<ActorRuntime> nodes = NODES_BY_JOB.get(target.id().job());
        if (nodes == null) {
            throw CurrentChare.jobClosed(target);
        }
        for (ActorRuntime runtime : nodes) {
            LocalChare caller = CurrentChare.on(runtime.node());
            if (caller != null) {
                caller.enter();
                return action.apply(runtime, caller);
            }
        }
        LocalChare inbox = nodes.getFirst().spawner().createHosted(Id.Kind.INBOX);
        try {
            inbox.enter();
            return action.apply(nodes.getFirst(), inbox);
        } catch (ChareStoppedError closing) {
            throw CurrentChare.jobClosed(target);
        } finally {
            inbox.stop();
        }
    }
}
