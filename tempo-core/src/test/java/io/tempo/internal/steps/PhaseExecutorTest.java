package io.tempo.internal.steps;

import static org.assertj.core.api.Assertions.assertThat;

import io.tempo.internal.checkpoint.DamageException;
import io.tempo.internal.sync.Signal;
import io.tempo.internal.testing.ManualCluster;
import io.tempo.internal.testing.NodeParts;
import java.nio.file.NoSuchFileException;
import java.time.Duration;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class PhaseExecutorTest {
    private static final Phase<Integer> SLOW_PHASE = (participants, task) -> {
        task.pause(() -> "for the disk", task.node.deadlineAfter(Duration.ofSeconds(1)));
        return task.node.index();
    };

    @AutoClose
    private final ManualCluster cluster = new ManualCluster(2);

    @BeforeEach
    void registerExecutors() {
        for (NodeParts node : cluster.nodes()) {
            PhaseExecutor.register(
                    node.rpc, new BackgroundTask.Starter(node.context, node.network, node.job, node.failures), null);
        }
    }

    private Signal<PhaseExecutor.Result> runOnWorker(Phase<?> phase) {
        Signal<PhaseExecutor.Result> result =
                cluster.node(0).rpc.ask(1, new PhaseExecutor.Run(phase, (first, second) -> first));
        cluster.settle();
        return result;
    }

    @Test
    void aPhaseThatWaitsDoesNotHoldUpTheLink() {
        Signal<PhaseExecutor.Result> slow = runOnWorker(SLOW_PHASE);
        assertThat(runOnWorker((participants, task) -> "quick").value().answer())
                .isEqualTo("quick");
        cluster.advance(Duration.ofSeconds(1));
        assertThat(slow.value()).isEqualTo(new PhaseExecutor.Result(1, null, false));
    }

    @Test
    void whatAPhaseThrowsComesBackAsAProblemThatNamesTheNode() {
        assertThat(runOnWorker((participants, task) -> {
                            throw new NoSuchFileException("part-1");
                        })
                        .value())
                .isEqualTo(new PhaseExecutor.Result(null, "on node 1, there is no part-1", false));
        assertThat(runOnWorker((participants, task) -> {
                            throw new StackOverflowError();
                        })
                        .value()
                        .problem())
                .isEqualTo("on node 1, java.lang.StackOverflowError");
    }

    @Test
    void aDamagedCheckpointIsToldApartFromOtherProblems() {
        assertThat(runOnWorker((participants, task) -> {
                            throw new DamageException("a part is too short");
                        })
                        .value())
                .isEqualTo(new PhaseExecutor.Result(null, "a part is too short", true));
    }

    @Test
    void aPhaseOnALostNodeHasAProblem() {
        Signal<PhaseExecutor.Result> result = runOnWorker(SLOW_PHASE);
        cluster.lose(1);
        assertThat(result.value()).isEqualTo(new PhaseExecutor.Result(null, "a node is lost", false));
    }
}
