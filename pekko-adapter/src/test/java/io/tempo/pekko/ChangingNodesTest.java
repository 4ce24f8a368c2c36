package io.tempo.pekko;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tempo.Keyed;
import io.tempo.KeyedSpec;
import io.tempo.Tag;
import io.tempo.Tempo;
import io.tempo.TempoException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Real JVMs that join a job on one host, leave it and die. The simulator's tests have the other cases. */
class ChangingNodesTest {
    private static final Tag<List<Integer>> NODES = Tag.of("nodes");
    private static final int KEYS = 40;

    /** An element that counts its calls. */
    public interface Counter {
        long next();

        long pid();
    }

    private static final class Simple implements Counter {
        private long count;

        @Override
        public long next() {
            return ++count;
        }

        @Override
        public long pid() {
            return ProcessHandle.current().pid();
        }
    }

    private static ProcessHandle processOf(int node, Tempo job) {
        return ProcessHandle.of(
                        job.<Long>fork(node, self -> ProcessHandle.current().pid())
                                .await())
                .orElseThrow();
    }

    @Test
    void aJobOfOneNodeGrowsShrinksAndOutlivesAWorker() throws Exception {
        try (Tempo job =
                Jobs.start(1, "max-nodes = 3, on-worker-loss = continue, failure-timeout = 1m, leave-timeout = 2m")) {
            Keyed<Integer, Counter> counters =
                    job.keyed(Counter.class, KeyedSpec.<Integer>named("counters"), self -> new Simple());
            IntStream.range(0, KEYS).forEach(key -> counters.at(key).next());

            assertThat(List.of(job.addNode(), job.addNode())).containsExactly(1, 2);
            assertThat(Set.copyOf(counters.gather(Counter::pid).values())).hasSize(3);
            assertThat(SeededJob.countNodes(job)).containsExactly(3, 3, 3);

            ProcessHandle leaver = processOf(1, job);
            job.removeNode(1);
            leaver.onExit().get();
            assertThat(counters.gather(Counter::next).values()).hasSize(KEYS).containsOnly(2L);

            ProcessHandle victim = processOf(2, job);
            Map<Integer, Long> pids = counters.gather(Counter::pid);
            job.watchNodes(NODES);
            victim.destroyForcibly();
            assertThat(job.receive(NODES)).containsExactly(0);
            pids.forEach((key, pid) -> assertThat(counters.at(key).next()).isEqualTo(pid == victim.pid() ? 1 : 3));
        }
    }

    @Test
    void aWorkerThatDoesNotComeUpLeavesTheJobAsItWas() {
        try (Tempo job = Jobs.start(1, "max-nodes = 2, jvm-options = [\"-XX:+NoSuchOption\"]")) {
            assertThatThrownBy(job::addNode).isInstanceOf(TempoException.class).hasMessageContaining("exit code 1");
            assertThatThrownBy(job::addNode).hasMessageContaining("exit code 1");
            assertThat(job.liveNodes()).containsExactly(0);
        }
    }
}
