package io.tempo.cli.report;

import static io.tempo.cli.report.Traces.run;
import static io.tempo.cli.report.Traces.send;
import static io.tempo.cli.report.Traces.slice;
import static io.tempo.cli.report.Traces.trace;
import static io.tempo.cli.report.Traces.waitFor;
import static org.assertj.core.api.Assertions.assertThat;

import io.tempo.cli.report.trace.Trace;
import io.tempo.cli.report.trace.TraceFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FiguresTest {
    @TempDir
    Path folder;

    @Test
    void nodeLoadLeavesOutMainAndKeepsSleepApart() throws IOException {
        assertThat(nodeLoads(Traces.version1()))
                .containsExactly(
                        new Load(1, 1_500_000, 0, 7_000_000, 0),
                        new Load(1, 7_250_000, 0, 250_000, 1_000_000),
                        new Load(1, 1_900_000, 0, 6_600_000, 0));
    }

    @Test
    void aChareThatMovedLoadsEachNodeForItsStay() throws IOException {
        String moved = trace(
                "",
                List.of(
                        run(0, 2, 80, 20),
                        run(1, 2, 30, 50),
                        run(0, 2, 0, 30),
                        slice("wait", 0, 2, 85, 5, ""),
                        run(0, 3, 0, 100),
                        waitFor(2, 3, 0, 90)));

        assertThat(nodeLoads(moved)).containsExactly(new Load(2, 55_000, 0, 95_000, 0), new Load(1, 50_000, 0, 0, 0));
    }

    @Test
    void aLostNodeIsNamed() throws IOException {
        String text = trace(",\"lost\":[1]", List.of(run(0, 2, 0, 1000), waitFor(9, 2, 0, 2)));
        assertThat(read(text).header().lossNote()).startsWith("The job lost node 1,");
    }

    @Test
    void whatFollowsTheFirstDroppedEventDoesNotCount() throws IOException {
        String text = trace(
                ",\"dropped\":5,\"completeUntil\":1050",
                List.of(
                        run(0, 2, 1000, 900),
                        run(1, 3, 1000, 900),
                        waitFor(3, 2, 1020, 100),
                        waitFor(3, 2, 1500, 100),
                        send(2, 3, 1010, 8),
                        send(2, 3, 1060, 800)));

        assertThat(nodeLoads(text)).containsExactly(new Load(1, 20_000, 0, 30_000, 0), new Load(1, 50_000, 0, 0, 0));
    }

    @Test
    void onlyAMessageWithBothEndsHasAnArrow() throws IOException {
        String unpaired = Traces.version1().replaceFirst("\"id\":17", "\"id\":18");

        assertThat(read(Traces.version1()).arrows().size()).isEqualTo(1);
        assertThat(read(unpaired).arrows().size()).isZero();
    }

    private Trace read(String text) throws IOException {
        return TraceFile.read(Files.writeString(folder.resolve("trace.json"), text));
    }

    private List<Load> nodeLoads(String text) throws IOException {
        Trace trace = read(text);
        return Load.byNode(trace, Load.byLane(trace));
    }
}
