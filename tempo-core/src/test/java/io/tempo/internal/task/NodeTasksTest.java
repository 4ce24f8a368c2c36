package io.tempo.internal.task;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.tempo.internal.checkpoint.DamageException;
import io.tempo.internal.sync.Signal;
import io.tempo.internal.testing.ManualCluster;
import io.tempo.internal.testing.NodeParts;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class NodeTasksTest {
    private static final NodeTask<String, String> SLOW = (part, task) -> {
        task.pause(() -> "for the disk", task.node.deadlineAfter(Duration.ofSeconds(1)));
        return part;
    };

    @AutoClose
    private final ManualCluster cluster = new ManualCluster(3);

    private final List<NodeTasks> tasks = new ArrayList<>();

    @BeforeEach
    void addParts() {
        for (NodeParts node : cluster.nodes()) {
            tasks.add(new NodeTasks(
                    node.rpc, new BackgroundTask.Starter(node.context, node.network, node.job, node.failures)));
            tasks.getLast().add("part " + node.context.index() + ";");
        }
    }

    private Signal<NodeTasks.Result<String>> runOnWorkers(NodeTask<String, String> task) {
        Signal<NodeTasks.Result<String>> result =
                tasks.getFirst().begin(new int[] {1, 2}, String.class, task, String::concat);
        cluster.settle();
        return result;
    }

    private Throwable problemOf(NodeTask<String, String> task) {
        return catchThrowable(runOnWorkers(task).value()::get);
    }

    @Test
    void aTaskThatWaitsDoesNotHoldUpTheLink() throws IOException {
        Signal<NodeTasks.Result<String>> slow = runOnWorkers(SLOW);
        assertThat(runOnWorkers((part, task) -> "quick").value().get()).isEqualTo("quickquick");

        cluster.advance(Duration.ofSeconds(1));
        assertThat(slow.value().get()).isEqualTo("part 1;part 2;");
    }

    @Test
    void whatATaskThrowsComesBackAndNamesTheFirstNode() {
        assertThat(problemOf((part, task) -> {
                    throw new NoSuchFileException("part-1");
                }))
                .isExactlyInstanceOf(IOException.class)
                .hasMessage("on node 1, there is no part-1");
        assertThat(problemOf((part, task) -> {
                    throw new StackOverflowError();
                }))
                .hasMessage("on node 1, java.lang.StackOverflowError");
    }

    @Test
    void aDamagedCheckpointIsToldApartFromOtherProblems() {
        assertThat(problemOf((part, task) -> {
                    throw new DamageException("a part is too short");
                }))
                .isInstanceOf(DamageException.class)
                .hasMessage("a part is too short");
    }

    @Test
    void aLossComesBeforeAnyOtherProblem() {
        Signal<NodeTasks.Result<String>> result = runOnWorkers((part, task) -> {
            if (task.node.index() == 1) {
                throw new IOException("broken");
            }
            return SLOW.run(part, task);
        });
        cluster.lose(2);
        assertThatThrownBy(result.value()::get).isInstanceOf(NodeLostException.class);
    }
}
