package io.tempo.cli.report;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.File;
import java.io.IOException;
import java.net.URLDecoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Opens one page in Chromium, with probe.js appended, and checks the facts that the probe collects. */
class BrowserTest {
    private static final String NAME = "</script><img src=x onerror=alert(1)><!--<script> \"'&amp; größe 節 🐢 /*DATA*/";
    private static final String TAG = "</script><img src=y>";

    private static List<String> facts;

    @BeforeAll
    static void openThePage(@TempDir Path folder) throws IOException, InterruptedException {
        boolean installed = Arrays.stream(System.getenv("PATH").split(File.pathSeparator))
                .anyMatch(directory -> Files.isExecutable(Path.of(directory, "chromium")));
        assumeTrue(installed || System.getenv("CI") != null, "chromium is not on PATH");
        assertThat(installed).as("CI needs chromium on PATH").isTrue();
        String trace = Traces.version1()
                .replace("grid[1]", NAME.replace("\"", "\\\""))
                .replace("halo", TAG)
                .replace("\"dropped\":0", "\"dropped\":1200,\"completeUntil\":9200");
        String html = Report.of(Files.writeString(folder.resolve("trace.json"), trace))
                .html()
                .replace("</body>", "<script>" + Traces.resource("probe.js") + "</script></body>");

        String dom = dumpDom(Files.writeString(folder.resolve("page.html"), html), folder);

        Matcher written = Pattern.compile("<body data-facts=\"([^\"]*)\"").matcher(dom);
        assertThat(written.find())
                .as("The scripts run to their end. Chromium said:%n%s", Files.readString(folder.resolve("log")))
                .isTrue();
        facts = URLDecoder.decode(written.group(1), UTF_8).lines().toList();
    }

    private static String dumpDom(Path page, Path folder) throws IOException, InterruptedException {
        List<String> command = new ArrayList<>(List.of(
                "chromium",
                "--headless",
                "--disable-gpu",
                "--disable-quic",
                "--no-first-run",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--enable-logging=stderr",
                "--window-size=1400,900",
                "--user-data-dir=" + folder.resolve("profile"),
                "--dump-dom",
                page.toUri().toString()));
        if (System.getProperty("user.name").equals("root")) {
            command.add("--no-sandbox");
        }
        Path dom = folder.resolve("dom");
        Process chromium = new ProcessBuilder(command)
                .redirectOutput(dom.toFile())
                .redirectError(folder.resolve("log").toFile())
                .start();
        try {
            chromium.waitFor();
        } finally {
            chromium.destroy();
        }
        return Files.readString(dom);
    }

    @Test
    void namesAndTagsStayText() {
        assertThat(facts)
                .contains(
                        "elements=0",
                        "headline=The worst straggler is " + NAME
                                + " on node 1: others waited a total of 6.50 ms for it, and it waited 250 µs for them.",
                        "waiting=Waits 6.50 ms in receive " + TAG + "|for " + NAME + "|800 B");
    }

    @Test
    void theTablesShowTheFigures() {
        assertThat(facts)
                .contains(
                        "straggler=" + NAME + " on node 1||6.25 ms|6.50 ms|250 µs|6.95 ms",
                        "node=node 0|1||1.20 ms|7.00 ms|0");
    }

    @Test
    void eachStateHasItsColourUntilEventsWereDropped() {
        assertThat(facts)
                .contains(
                        "painted=computing,waiting,sleeping,other",
                        "warning=This trace is incomplete: it dropped 1,200 events. The figures cover only the first"
                                + " 9.20 ms, and the rest of the timeline is shaded.");
    }

    @Test
    void hoveringTellsOfComputingAndSends() {
        assertThat(facts)
                .contains("computing=Computes 5.75 ms", "sending=Computes 5.75 ms|send " + TAG + " to grid[2], 800 B");
    }

    @Test
    void zoomingAndPanningChangeTheView() {
        assertThat(facts)
                .contains(
                        "whole=0 to 10.0 ms · 4 of 4 rows · 1 message",
                        "zoomed=2.50 ms to 7.50 ms · 4 of 4 rows · 0 messages",
                        "repainted=true",
                        "panned=3.50 ms to 8.50 ms · 4 of 4 rows · 1 message",
                        "wheelZoomed=true");
    }
}
