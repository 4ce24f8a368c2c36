package io.tempo.pekko;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tempo.Op;
import io.tempo.Tempo;
import io.tempo.TempoException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A node's JVM is killed, frozen or merely busy. */
@ExtendWith(NoProcessLeft.class)
@EnabledOnOs({OS.LINUX, OS.MAC})
class ProcessFaultTest {
    private static final String IMPATIENT = "failure-timeout = 4s, ";

    @ParameterizedTest
    @CsvSource({"link = direct, 3, KILL", "membership = pekko, 2, STOP", "link = artery, 3, STOP"})
    void aLostWorkerIsNamedAndNotLeftBehind(String settings, int nodes, String signal) throws Exception {
        int victim = nodes - 1;
        try (Tempo job = Jobs.start(nodes, IMPATIENT + settings)) {
            Jobs.signal(signal, Jobs.processesOf(job).get(victim));

            assertThatThrownBy(() -> Jobs.waitOn(victim, job))
                    .isInstanceOf(TempoException.class)
                    .hasStackTraceContaining("node " + victim + " is lost");
        }
    }

    @Test
    void aJobThatGoesOnWithoutAFrozenWorkerKillsIt() throws Exception {
        try (Tempo job = Jobs.start(2, IMPATIENT + "link = direct, on-worker-loss = continue")) {
            ProcessHandle worker = Jobs.processesOf(job).get(1);

            Jobs.signal("STOP", worker);

            Jobs.await(() -> Jobs.hasEnded(worker));
            assertThat(job.liveNodes()).containsExactly(0);
            assertThat(job.<Integer>fork(self -> self.node()).await()).isZero();
        }
    }

    @Test
    void charesThatKeepEveryCoreBusyForLongerThanTheTimeoutLoseNoNode() {
        int members = 2 * (Runtime.getRuntime().availableProcessors() + 1);
        try (Tempo job = Jobs.start(2, IMPATIENT)) {
            Duration end = job.now().plusSeconds(7);

            List<Integer> counts = job.compute(members, self -> {
                while (self.now().compareTo(end) < 0) {
                    Thread.onSpinWait();
                }
                return self.allreduce(1, Op.sum());
            });

            assertThat(counts).containsOnly(members);
        }
    }

    @Test
    void aProgramThatLosesAWorkerExitsWithOne() throws Exception {
        Process main = startSleeper(2, "auto");
        main.children().forEach(ProcessHandle::destroyForcibly);

        assertThat(main.inputReader().lines())
                .anyMatch(line -> line.contains("node 1 is lost: its JVM ended with exit code 137"));
        assertThat(main.waitFor()).isOne();
    }

    @ParameterizedTest
    @CsvSource({"direct, 2, KILL", "artery, 2, TERM"})
    void theWorkersEndWithNodeZero(String link, int nodes, String signal) throws Exception {
        Process main = startSleeper(nodes, link);
        List<ProcessHandle> workers = main.children().toList();
        assertThat(workers).hasSize(nodes - 1);

        Jobs.signal(signal, main.toHandle());

        Jobs.await(() -> workers.stream().allMatch(Jobs::hasEnded));
        assertThat(main.waitFor()).isNotZero();
    }

    @Test
    void aWorkerLeavesAFrozenNodeZeroWhichFailsWhenItThaws() throws Exception {
        Process main = startSleeper(2, "auto");
        ProcessHandle worker = main.children().findAny().orElseThrow();

        Jobs.signal("STOP", main.toHandle());
        Jobs.await(() -> Jobs.hasEnded(worker));
        Jobs.signal("CONT", main.toHandle());

        assertThat(main.inputReader().lines()).anyMatch(line -> line.contains(" is lost: "));
        assertThat(main.waitFor()).isOne();
    }

    private static Process startSleeper(int nodes, String link) throws Exception {
        Process main =
                Jobs.launch(Programs.Sleeper.class, Jobs.overrides(nodes, IMPATIENT + "link = " + link), Map.of());
        assertThat(main.inputReader().readLine()).isEqualTo("running");
        return main;
    }
}
