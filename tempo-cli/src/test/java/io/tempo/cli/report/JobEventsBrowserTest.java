package io.tempo.cli.report;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Reads a job's events in the table and in the timeline. {@link BrowserTest} runs it in the browsers that it has started. */
abstract class JobEventsBrowserTest {
    private static final String NAME = "</script><img src=x>";

    private static final String EVENTS = """
            {"ph":"X","cat":"job","ts":1000,"dur":100,"args":{"event":"checkpoint","step":1,"bytes":1024}},
            {"ph":"X","cat":"job","ts":2000,"dur":200,"args":{"event":"checkpoint","step":2,"bytes":2048}},
            {"ph":"X","cat":"job","ts":3000,"dur":300,"args":{"event":"checkpoint","step":3,"bytes":3072}},
            {"ph":"X","cat":"job","ts":4000,"dur":1000,"args":{"event":"move","array":"NAME","group":7,"step":4,
              "reason":"request","count":3,"routes":[{"from":0,"to":1,"count":2,"which":"0-1"}]}},
            {"ph":"X","cat":"job","ts":8000,"dur":0,"args":{"event":"loss","node":2,"detail":"NAME"}},
            {"ph":"X","cat":"job","ts":8000,"dur":500,"args":{"event":"recovery","step":3,"lost":[2]}},
            {"ph":"M","name":"thread_name","pid":0,"tid":1,"args":{"name":"NAME[0]","kind":"array","group":7}}""".replace("NAME", NAME);

    @TempDir
    Path folder;

    abstract ReportPage page();

    /** The member takes four steps of 1 ms before the move, and four of 0.5 ms after it. */
    private Path pageOfJob() throws IOException {
        String trace = Traces.trace(
                        ",\"lost\":[2]",
                        List.of(EVENTS, run(0, 0, 1000), run(1, 5000, 500), Traces.run(0, 2, 0, 10_000)))
                .replace("\"version\":1,\"nodes\":2", "\"version\":2,\"nodes\":3");
        String html = Report.of(Files.writeString(folder.resolve("trace.json"), trace))
                .html();
        return Files.writeString(folder.resolve("page.html"), ReportPage.withProbe(html));
    }

    private static String run(int node, long start, long stepMicros) {
        StringBuilder events = new StringBuilder(Traces.run(node, 1, start, 4 * stepMicros));
        for (int step = 0; step <= 4; step++) {
            events.append(',')
                    .append(Traces.slice(
                            "wait", node, 1, start + step * stepMicros, 0, "\"op\":\"the end of a step\""));
        }
        return events.toString();
    }

    @Test
    void theTableAndTheMarksTellWhatHappenedAndLeadThere() throws IOException {
        ReportPage page = page();
        page.open(pageOfJob());
        page.resize(800);
        String effect = "A step took 1.00 ms before, and 500 µs after. That repaid the pause within 2 steps.";

        assertThat(page.lines("texts", "#event-list td > div > div"))
                .containsSubsequence(
                        "3 checkpoints of the phases",
                        "From phase 1 to phase 3. On average, 2.00 KiB in 200 µs",
                        "Move in " + NAME + " at step 4",
                        "Members 0-1 from node 0 to node 1",
                        "and 1 more between other nodes",
                        "Asked for with moveTo",
                        "Helped",
                        effect,
                        "Node 2 was lost",
                        "Cause: " + NAME,
                        "Recovery of the phases",
                        "Back to phase 3, after the loss of node 2");
        assertThat(page.hover(page.onEventMarks(4500)))
                .startsWith("Move in " + NAME + " at step 4")
                .endsWith("At 4.00 ms, for 1.00 ms", "Helped. " + effect);
        assertThat(page.hover(page.onEventMarks(8050))).startsWith("Node 2 was lost");

        page.click(page.onEventMarks(2050));
        assertThat(page.text("#in-view")).startsWith("1.800 ms to 2.400 ms");
        page.click("#event-list", "4.00 ms");
        assertThat(page.text("#in-view")).startsWith("750 µs to 8.25 ms");

        assertThat(page.lines("clipped")).isEmpty();
        assertThat(page.rows("#event-list")).contains("8.00 ms|Node 2 was lostCause: " + NAME + "||");
        assertThat(page.rows("#nodes")).endsWith("node 2 (lost)|?|?|?|?|?");
    }
}
