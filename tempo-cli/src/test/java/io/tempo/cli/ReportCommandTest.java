package io.tempo.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tempo.cli.report.Report;
import io.tempo.cli.report.Traces;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import picocli.CommandLine;

class ReportCommandTest {
    private static final String FINDING = "The worst straggler is grid[1] on node 1:"
            + " it worked for 8.25 ms, and a typical peer for 1.50 ms."
            + " Without that difference, the run would be 6.50 ms (65%) shorter.";

    @TempDir
    Path folder;

    private Path trace;
    private Path page;

    @BeforeEach
    void writeATraceAndAnEarlierPage() throws IOException {
        trace = Files.writeString(folder.resolve("job.1.json"), Traces.version1());
        page = Files.writeString(folder.resolve("job.1.html"), "earlier");
    }

    @Test
    void aTraceOfVersion1BecomesAPageBesideIt() {
        assertThat(report(trace.toString())).containsExactly("Wrote " + page, FINDING);
        assertThat(page).content().startsWith("<!doctype html>").doesNotContain("src=", "href=", "http:", "https:");
    }

    @Test
    void outputNamesThePage() {
        Path other = folder.resolve("other.htm");

        assertThat(report(trace.toString(), "--output", other.toString())).startsWith("Wrote " + other);
        assertThat(other).content().contains("grid[2]");
        assertThat(page).hasContent("earlier");
    }

    @Test
    void theTraceIsNeverOverwritten() throws IOException {
        Path link = Files.createSymbolicLink(folder.resolve("link.html"), trace);
        Path namedLikeAPage = Files.copy(trace, folder.resolve("trace.html"));

        assertRefused("would overwrite the trace", trace.toString(), "--output", link.toString());
        assertRefused("would overwrite the trace", namedLikeAPage.toString());
        assertThat(trace).hasContent(Traces.version1()).hasSameTextualContentAs(namedLikeAPage);
    }

    @Test
    void pathsThatLeadNowhereAreExplained() {
        assertRefused("no such file", folder.resolve("job.1.missing").toString());
        assertRefused("is not a regular file", folder.toString());
        assertRefused("Cannot write", trace.toString(), "--output", folder + "/missing/page.html");
    }

    @Test
    void layoutKeyOrderAndUnknownPartsDoNotMatter() throws IOException {
        report(trace.toString());
        String expected = Files.readString(page);
        List<String> lines = Traces.version1().lines().toList();
        String unknown = """
                {"ph":"C","pid":"gpu","ts":[1],"args":{"name":{}}},{"ph":"X","cat":"gc","args":7},null,
                """;
        String events = String.join("\r\n\t", lines.subList(3, lines.size() - 1))
                .replaceAll("\\{(\"ph\":\"\\w\"),(.*)}", "{ \"new\": {\"ts\": 1}, $2, $1 }");
        String header = lines.getFirst().substring(1);
        Files.writeString(trace, "\uFEFF{\"traceEvents\": [" + unknown + events + "],\r\n" + header + "\"new\": []}");

        assertThat(report(trace.toString())).endsWith(FINDING);
        assertThat(page).hasContent(expected);
    }

    @Test
    void theFindingIsOneLineAndTellsOfDroppedEvents() throws IOException {
        Files.writeString(
                trace,
                Traces.version1()
                        .replace("grid[1]", "a\\nb\\u001b\\u202ec")
                        .replace("\"dropped\":0", "\"dropped\":1234"));

        assertThat(report(trace.toString()))
                .endsWith(
                        FINDING.replace("grid[1]", "a b  c") + " The trace is incomplete: 1,234 events were dropped.");
    }

    @Test
    void aTraceWithoutEventsHasNoStraggler() throws IOException {
        Files.writeString(trace, Traces.version1().replaceAll("\\{\"ph\".*", ""));

        assertThat(report(trace.toString()).getLast()).startsWith("No straggler stands out");
    }

    @Test
    void aTraceCutAnywhereIsCalledCut() throws IOException {
        String whole = Traces.version1()
                .replaceAll("\\{\"ph\":\"[MXf]\"(?!.*(awaitAll|receive)).*\n", "")
                .strip();
        for (int length = 1; length < whole.length(); length++) {
            Files.writeString(trace, whole.substring(0, length));
            assertThatThrownBy(() -> Report.of(trace)).hasMessageStartingWith("is cut short");
        }
        assertRefused("is cut short", trace.toString());
        Files.writeString(trace, "");
        assertRefused("is empty", trace.toString());
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "hello",
                " \n",
                "{\"name\":\"a package\"}",
                "[{\"ph\":\"X\"}]",
                "{\"traceEvents\":[{\"ph\":\"X\",\"cat\":\"run\",\"pid\":\"gpu\"}],\"otherData\":{\"version\":\"9\"}}",
                "\037\213\010\0\0\0\377\376",
                "\0\0\377\376\1\2\3\4"
            })
    void aForeignFileIsCalledForeign(String bytes) throws IOException {
        Files.writeString(trace, bytes, ISO_8859_1);

        assertRefused("is not a Tempo trace", trace.toString());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            "version":1   | "version":3    | is a trace of version 3, and this Tempo reads up to version 2
            "nodes":3     | "nodes":0      | no valid version and node count
            [2,0,2,100]   | [3,0,2,100]    | a link is not
            "dur":7000    | "dur":-1       | event 6 has no valid "dur"
            "ts":100.125  | "ts":1e300     | event 8 has no valid "ts"
            "pid":2       | "pid":3        | has no valid "pid"
            "dur":7000    | "dur":?        | line 9 is not valid JSON
            "traceEvents" | "events"       | no list of traceEvents
            "peer":3}}    | "peer":3}}]}{[ | goes on after the end
            """)
    void aNewerOrDamagedTraceIsExplained(String good, String bad, String complaint) throws IOException {
        Files.writeString(trace, Traces.version1().replace(good, bad));

        assertRefused(complaint, trace.toString());
    }

    private void assertRefused(String complaint, String... args) {
        assertThatThrownBy(() -> report(args))
                .isInstanceOf(UsageException.class)
                .hasMessageContaining(complaint)
                .hasMessageNotContaining("\n");
        assertThat(page).hasContent("earlier");
    }

    private static List<String> report(String... args) {
        StringWriter out = new StringWriter();
        ReportCommand command = new ReportCommand();
        new CommandLine(command).setOut(new PrintWriter(out)).parseArgs(args);
        command.run();
        return out.toString().lines().toList();
    }
}
