package io.tempo.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Runs {@code tempo report} on the traces that Tempo 0.1.0 wrote. In the first, caller[1] computes for 5 ms. In the second, members of 1, 2 and 3 ms share cores. */
class ReleasedTracesTest {
    private static final Pattern NAME =
            Pattern.compile("(?:\"cat\":\"(?:run|wait|sleep|send)\"|\"thread_name\".*),?.*?\"name\":(\"[^\"]*\")");

    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            trace.json           | The worst straggler is caller[1] on node 1: it worked for 5.00 ms, and a typical peer for 0 ns. Without that difference, the run would be 5.00 ms (39%) shorter.
            trace-with-loss.json | No straggler stands out. The trace is incomplete: 14 events were dropped. The job lost node 2, so the trace lacks what happened there, and has no arrows.
            """)
    void theReportHasAVerdictAndEveryChareAndOperation(String name, String finding) throws Exception {
        Path trace = Path.of(getClass().getResource("/released-0.1.0/" + name).toURI());
        Path page = folder.resolve("page.html");
        StringWriter out = new StringWriter();

        int exitCode = TempoCommand.commandLine()
                .setOut(new PrintWriter(out))
                .execute("report", trace.toString(), "--output", page.toString());

        assertThat(exitCode).isZero();
        assertThat(out.toString().lines()).containsExactly("Wrote " + page, finding);
        List<String> names = NAME.matcher(Files.readString(trace))
                .results()
                .map(match -> match.group(1))
                .toList();
        assertThat(names).contains("\"main\"", "\"run\"", "\"the end of a step\"");
        assertThat(page).content().contains(names);
    }
}
