package io.tempo.internal.shared;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tempo.internal.chare.LocalChare;
import io.tempo.internal.checkpoint.Part;
import io.tempo.internal.recovery.MessageLogs;
import io.tempo.internal.shared.handle.SharedRef;
import io.tempo.internal.steps.StepParticipants;
import io.tempo.internal.steps.StepServices;
import io.tempo.internal.task.BackgroundTask;
import io.tempo.internal.testing.ManualCluster;
import io.tempo.internal.testing.NodeParts;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Uses the interface as the writer of a whole job's checkpoint does. */
class SharedCheckpointsTest {
    @AutoClose
    private final ManualCluster cluster = new ManualCluster(3);

    private final List<SharedValues> nodes = cluster.onEach(node -> new SharedValues(
            node.chares,
            node.membership,
            tasksOf(node),
            new StepParticipants(new StepServices(
                    node.context,
                    node.network,
                    node.rpc,
                    node.job,
                    node.directory,
                    null,
                    null,
                    null,
                    new MessageLogs(node.context, node.network, node.rpc, node.directory, null),
                    null,
                    null))));

    private final SharedCheckpoints checkpoints = nodes.getFirst().checkpoints;

    @TempDir
    private Path folder;

    private interface Work<T> {
        T run(BackgroundTask task) throws IOException;
    }

    private static BackgroundTask.Starter tasksOf(NodeParts node) {
        return new BackgroundTask.Starter(node.context, node.network, node.job, node.failures);
    }

    private <T> T onNode0(Work<T> work) {
        CompletableFuture<T> result = new CompletableFuture<>();
        tasksOf(cluster.node(0)).start("writer", task -> {
            try {
                result.complete(work.run(task));
            } catch (IOException | RuntimeException e) {
                result.completeExceptionally(e);
            }
        });
        cluster.advance(Duration.ofSeconds(1));
        assertThat(result).isDone();
        return result.join();
    }

    private SharedRef share(int node, Object value) {
        LocalChare sharer = cluster.newChare(node);
        Callable<SharedRef> body = () -> nodes.get(node).share(sharer, value);
        return cluster.run(sharer, body).result();
    }

    private Object get(int node, SharedRef value) {
        return cluster.call(() -> nodes.get(node).await(value).contents().value())
                .result();
    }

    @Test
    void aRollbackBringsBackWhatWasLiveAndReleasesTheRest() {
        SharedRef kept = share(1, new int[] {1});
        SharedRef released = share(1, "released later");
        SharedRef lost = share(2, "lost later");
        Object keptCopy = get(1, kept);
        List<Part> parts = onNode0(task -> checkpoints.save(folder, false, checkpoints.live(), task, () -> {}))
                .parts();
        SharedRef newer = share(0, "newer");
        cluster.start(() -> nodes.get(1).release(released));
        cluster.lose(2);
        assertThat(checkpoints.live()).containsExactly(kept, newer);

        onNode0(task -> {
            Set<SharedRef> restored = checkpoints.restore(folder, parts, task, () -> {});
            checkpoints.releaseAllBut(restored, task);
            return restored;
        });

        assertThat(checkpoints.live()).containsExactlyInAnyOrder(kept, released, lost);
        assertThat(get(1, kept)).isSameAs(keptCopy);
        assertThat(get(0, released)).isEqualTo("released later");
        assertThat(get(1, lost)).isEqualTo("lost later");
        assertThat(nodes.getFirst().peek(newer)).isNull();
    }

    @Test
    void aValueThatCannotBeWrittenFailsTheSaveAndNamesItsNode() {
        SharedRef value = share(2, "x");
        assertThatThrownBy(() -> onNode0(
                        task -> checkpoints.save(folder.resolve("missing"), false, List.of(value), task, () -> {})))
                .cause()
                .isInstanceOf(IOException.class)
                .hasMessageContainingAll("on node 2", "missing");
    }

    @Test
    void aNodeWhoseSourceIsLostHalfwayFetchesFromAnother() {
        SharedRef value = share(1, new byte[4 << 20]);
        get(0, value);
        cluster.hold(2, 1);
        var fetch = cluster.call(() -> nodes.get(2).await(value).contents().value());
        cluster.hold(1, 2);
        cluster.release(2, 1);
        cluster.hold(2, 1);
        cluster.release(1, 2);
        assertThat(nodes.get(2).peek(value)).isNull();
        cluster.lose(1);
        cluster.advance(Duration.ofSeconds(1));
        assertThat((byte[]) fetch.result()).hasSize(4 << 20);
    }
}
