package io.tempo.cli.report;

import static org.assertj.core.api.Assertions.assertThat;

import io.tempo.cli.report.ReportPage.Point;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;
import org.openqa.selenium.Keys;

/** Uses the page with the pointer and the keys. Each browser starts once. */
@ParameterizedClass
@EnumSource(Browser.class)
class BrowserTest {
    private static final String NAME = "</script><img src=x onerror=alert(1)><!--<script> \"'&amp; größe 節 🐢 /*DATA*/";
    private static final String TAG = "</script><img src=y>";
    private static final String LONG_NAME = "reconciliation-of-customer-orders[2]";
    private static final int MEMBERS = 1100;

    @TempDir
    static Path folder;

    private static ReportPage page;
    private static Path small;
    private static Path large;
    private static Path slow;

    @Parameter
    Browser browser;

    @BeforeAll
    static void writePages() throws IOException {
        // Lanes 0 to 4 are tids 1 to 5.
        small = pageOf(new TraceText()
                .header("\"links\":[[0,1,3,900]]")
                .run(1, "main", 0, 0, 10_000)
                .run(2, "a", 0, 500, 9900)
                .run(3, NAME, 1, 0, 9900)
                .run(4, LONG_NAME, 1, 0, 9900)
                .run(5, "d", 1, 0, 9900)
                .waits(1, "join", 500, 9900)
                .lacksCore(2, 100, 500)
                .message(2, 4, "down", 10, 1000, 900, 2000)
                .message(4, 2, "up", 2000, 900, 1000, 2000)
                .message(2, 3, "near", 30, 3000, 3000, 3000)
                .message(2, 5, "far", 40, 3000, 3000, 3000)
                .message(2, 5, "far too", 50, 3000, 3000, 3000)
                .sleeps(4, 3500, 4500)
                .lacksCore(4, 5000, 6000)
                .sends(4, 2, "send", "unread", 7, 7000)
                .message(3, 5, TAG, 800, 8000, 4000, 9500)
                .lacksCore(5, 9000, 9500));

        // Member n sends 1,000 + n bytes to the member 500 further on.
        TraceText ring = new TraceText().run(1, "main", 0, 0, 100);
        for (int member = 0; member < MEMBERS; member++) {
            ring.run(member + 2, "ring[" + member + "]", 2 * member / MEMBERS, 0, 100)
                    .sends(member + 2, (member + 500) % MEMBERS + 2, "send", "tag " + member % 20, 1000 + member, 50);
        }
        large = pageOf(ring);

        // In each of 10 steps, lane 2 works for 900 µs and the 40 others for 100. Lane 1 waits for it, and lane 41 for
        // lane 1. Then lane 2 waits for that one. Each message takes 20 µs.
        TraceText steps = new TraceText().run(1, "main", 0, 0, 1).run(2, "w[0]", 0, 0, 9600);
        for (int member = 1; member <= 40; member++) {
            steps.run(
                    member + 2, member == 1 ? "w[" + NAME + "]" : "w[" + member + "]", 1, 0, member == 1 ? 9700 : 9600);
        }
        for (int start = 0; start < 9600; start += 960) {
            steps.message(3, 2, "a", 8, start + 900, start + 100, start + 920)
                    .message(2, 42, "b", 8, start + 920, start + 100, start + 940)
                    .message(42, 3, "c", 8, start + 940, start + 900, start + 960);
            for (int tid = 4; tid < 42; tid++) {
                steps.waits(tid, "idle", start + 100, start + 960);
            }
        }
        slow = pageOf(steps);
    }

    private static Path pageOf(TraceText trace) throws IOException {
        return pageOf(trace.writeTo(folder.resolve("trace.json")));
    }

    private static Path pageOf(Path trace) throws IOException {
        return Files.writeString(
                Files.createTempFile(folder, "page", ".html"),
                ReportPage.withProbe(Report.of(trace).html()));
    }

    @BeforeParameterizedClassInvocation
    static void start(Browser browser) throws IOException {
        page = browser.start();
        page.open(small);
    }

    @AfterParameterizedClassInvocation(injectArguments = false)
    static void quit() {
        if (page != null) {
            page.close();
            page = null;
        }
    }

    @BeforeEach
    void restoreTheWidth() {
        page.resize(1400);
    }

    @AfterEach
    void noScriptFailedAndNoNameBecameMarkup() {
        assertThat(page.lines("errors")).isEmpty();
        assertThat(page.probe("count", "img, script"))
                .as("the probe, the data and the scripts")
                .isEqualTo(3L);
    }

    @Nested
    class JobEvents extends JobEventsBrowserTest {
        @Override
        ReportPage page() {
            return page;
        }
    }

    @Test
    void eachStateHasItsColourAndItsTooltip() {
        page.open(small);

        assertState(3, 6500, "computing", "Computes 3.90 ms");
        assertState(3, 4000, "sleeping", "Sleeps 1.00 ms");
        assertState(4, 7000, "waiting", "Waits 5.00 ms in receive " + TAG, "for " + NAME, "800 B");
        assertState(1, 300, "core", "Waits 400 µs for a core");
        assertState(3, 5500, "core", "Waits 1.00 ms for a core");
        assertState(4, 9100, "core", "Waits 500 µs for a core", "before it returns from receive " + TAG);
        assertState(3, 7000, "computing", "Computes 3.90 ms", "send unread to a, 7 bytes");
        assertThat(page.text("#legend")).contains("waiting for a core");
        assertThat(page.rows("#nodes"))
                .containsExactly("node 0|1|8.40 ms|400 µs|1.00 ms|0", "node 1|3|21.1 ms|1.50 ms|6.10 ms|1.00 ms");
    }

    private void assertState(int lane, int micros, String colour, String... lines) {
        // Labels and lines lie in the middle of a row.
        Point point = page.at(lane + 0.37, micros);
        assertThat(page.colour("#timeline", point)).isEqualTo(colour);
        assertThat(page.hover(point)).hasSize(1 + lines.length).endsWith(lines);
    }

    @Test
    void hoveringNearACrossingTellsOfTheNearestArrowAndHighlightsIt() {
        page.open(small);
        Point down = page.at(2.1, 1550);
        Point up = page.at(1.82, 1550);

        assertThat(page.hover(down))
                .containsExactly(
                        "a on node 0 → " + LONG_NAME + " on node 1",
                        "Tag down, 10 bytes",
                        "Sent at 1.00 ms, received 1.00 ms later");
        assertThat(page.colour("#highlight", down)).isEqualTo("ink");
        assertThat(page.hover(up)).startsWith(LONG_NAME + " on node 1 → a on node 0", "Tag up, 2,000 bytes (1.95 KiB)");
        assertThat(page.colour("#highlight", down)).isNotEqualTo("ink");
        assertThat(page.hover(page.at(3, 8750)))
                .startsWith(NAME + " on node 1 → d on node 1", "Tag " + TAG + ", 800 bytes");
    }

    @Test
    void arrowsOnOneLineCanBeToldApart() {
        page.open(small);

        assertThat(page.hover(page.at(1.7, 3000))).endsWith("Tag near, 30 bytes", "Sent at 3.00 ms, received at once");
        assertThat(page.hover(page.at(3.5, 3000)))
                .startsWith("a on node 0 → d on node 1")
                .contains("Tag far, 40 bytes", "1 more message on the same line:", "Tag far too, 50 bytes");
    }

    @Test
    void theKeysThatThePageNamesChangeTheView() {
        page.open(small);
        assertThat(page.lines("texts", "#keys kbd")).contains("+", "-", "]", "[", "←", "→", "↑", "↓", "0", "m", "c");
        assertThat(page.text("#in-view")).isEqualTo("0 to 10.0 ms · 5 of 5 rows · 6 messages");

        page.click(page.at(0, 5000));
        page.press("+", Keys.ARROW_RIGHT);
        assertThat(page.text("#in-view")).isEqualTo("3.50 ms to 8.50 ms · 5 of 5 rows · 1 message");
        page.press("0", "m");
        assertThat(page.text("#in-view")).isEqualTo("0 to 10.0 ms · 5 of 5 rows");
    }

    @Test
    void theWheelZoomsAndDraggingMoves() {
        page.open(small);

        page.click("#time-in");
        page.drag(page.at(2, 7000), page.at(2, 3000));
        assertThat(page.text("#in-view")).startsWith("5.00 ms to 10.00 ms");
        page.scroll(page.at(2, 6000), 600);
        page.probe("textBecomes", "#in-view", "0 to 10.0 ms");
    }

    @Test
    void theVerdictHeadsThePageAndItsRootCauseLeadsToTheRow() {
        page.open(slow);
        String name = "w[" + NAME + "]";

        assertThat(page.text("h1")).startsWith("The worst straggler is " + name + " on node 1");
        assertThat(page.rows("#causes").getFirst())
                .startsWith(name + " on node 1|")
                .endsWith("|9.10 ms|9.10 ms");
        page.type("#find", "w[40]");
        assertThat(page.lines("written", "#timeline")).doesNotContain("w[2]");
        page.click("#causes", name + " on node 1");
        assertThat(page.lines("written", "#timeline")).contains("w[2]");
        page.click("#nodes", "node 1");
        assertThat(page.text("#in-view")).contains("42 of 42 rows");
        page.click("#show-cause");
        assertThat(page.text("#in-view")).contains("26 of 42 rows");
        page.click("#causes", "the network");
        assertThat(page.text("#in-view")).startsWith("880.0 µs to 940.0 µs");
        page.press("0");
        assertThat(page.text("#in-view"))
                .as("a link gives the timeline the keys")
                .startsWith("0 to 9.70 ms");
    }

    @Test
    void theMarksOfManyCharesDoNotHideTheirRows() {
        page.open(large);

        for (int every : new int[] {1, 3}) {
            page.probe("markEvery", every);
            assertThat(page.colour("#timeline", page.at(300, 20))).isEqualTo("computing");
            assertThat(page.colour("#timeline", page.at(301, 20))).isEqualTo("computing");
        }
    }

    @Test
    void theCriticalPathShowsAtEveryZoomUntilItIsSwitchedOff() {
        page.open(slow);
        assertThat(page.text("#path-totals"))
                .startsWith("Critical path, 9.70 ms:9.10 ms computing (94%)400 µs in the network (4%)");
        assertThat(page.colour("#timeline", page.at(2, 4300))).isEqualTo("blame");
        assertThat(page.hover(page.at(2, 4300))).endsWith("Computes 900 µs", "On the critical path: 900 µs computing");

        Point strip = page.onStrip(4300);
        assertThat(page.hover(strip)).startsWith("w[" + NAME + "] on node 1", "On the critical path: 900 µs computing");
        page.click(strip);
        assertThat(page.text("#in-view")).startsWith("2.94 ms to 5.64 ms");
        page.press("+".repeat(16));
        assertThat(page.colour("#timeline", page.at(2, 4290))).isEqualTo("blame");
        assertThat(page.colour("#timeline", page.onStrip(4290))).isEqualTo("computing");

        page.press("c");
        assertThat(page.colour("#timeline", page.at(2, 4290))).isEqualTo("computing");
    }

    @Test
    void aPathThatChangesRowsWithinAPixelIsDrawnWhereItSpendsMostTime() throws IOException {
        TraceText turns = new TraceText().run(2, "short", 0, 0, 20_000).run(3, "long", 0, 0, 20_000);
        for (int start = 0; start < 20_000; start += 10) {
            turns.message(2, 3, "ping", 0, start + 2, start, start + 2)
                    .message(3, 2, "pong", 0, start + 10, start + 2, start + 10);
        }
        page.open(pageOf(turns));

        assertThat(page.colour("#timeline", page.at(1, 9000))).isEqualTo("blame");
        assertThat(page.colour("#timeline", page.at(0, 9000))).isNotEqualTo("blame");
    }

    @Test
    void aSleepOnTheCriticalPathIsNamedAndDrawnOnItsRow() throws IOException {
        page.open(pageOf(new TraceText()
                .run(2, "first", 0, 0, 9000)
                .run(3, "sleeper", 0, 0, 10_000)
                .message(2, 3, "the tag of a wait that is too short for it", 0, 1000, 0, 1000)
                .sleeps(3, 1000, 9000)
                .message(3, 2, "late", 0, 9000, 1000, 9000)));

        assertThat(page.text("#path-totals")).endsWith("8.00 ms sleeping (80%)2.00 ms computing (20%)");
        assertThat(page.rows("#causes").getFirst())
                .startsWith("sleeper on node 0|")
                .endsWith("|9.00 ms|9.00 ms");
        assertThat(page.colour("#timeline", page.at(1, 3000))).isEqualTo("blame");
        assertThat(page.lines("written", "#timeline")).contains("receive");
    }

    @Test
    void charesWhoseNamesLookAlikeCanBeToldApartAndTyped() throws IOException {
        page.open(pageOf(new TraceText()
                .run(2, "a\nb", 0, 0, 1000)
                .run(3, "a\u202eb", 0, 0, 1000)
                .message(3, 2, "late", 5, 900, 0, 900)));

        assertThat(page.rows("#causes").getFirst()).startsWith("a b (2) on node 0|");
        page.type("#chare-traffic .to", "a b");
        assertThat(page.rows("#chare-traffic")).containsExactly("a b (2)|a b|1|5");
        assertThat(page.text("#in-view")).endsWith("1 message");
        page.click("#time-in");
        assertThat(page.text("#in-view")).endsWith("no arrows");
    }

    @Test
    void operationsAreListedByTimeWaitedWithTheirTagsAndMainLast() {
        page.open(small);

        assertThat(page.rows("#operations"))
                .startsWith(
                        "receive|7.10 ms|5.00 ms|6|2.86 KiB",
                        TAG + "|5.00 ms|5.00 ms|1|800 B",
                        "down|1.10 ms|1.10 ms|1|10 B")
                .endsWith("main and inboxes|9.40 ms|9.40 ms|1|0", "join|9.40 ms|9.40 ms|1|0");
        page.click("#operations", "1.10 ms");
        assertThat(page.text("#in-view")).startsWith("0 to 3.30 ms");
        page.click("#operations", "Calls");
        page.click("#operations", "3 more");
        assertThat(page.rows("#operations")).startsWith("send|0|0|7|2.87 KiB").contains("unread|0|0|1|7 B");
    }

    @Test
    void clicksLeadFromABlockOfTheMatrixToTwoChares() {
        page.open(large);
        List<String> block =
                List.of("ring[699] … ring[733] → ring[69] … ring[103]", "8,505 bytes (8.31 KiB) in 5 messages");
        assertThat(page.hover(page.cell("ring[700]", "ring[100]"))).isEqualTo(block);

        page.click(page.cell("ring[700]", "ring[100]"));
        page.click(page.cell("ring[700]", "ring[100]"));
        page.press(Keys.ARROW_DOWN);
        assertThat(page.hover(page.cell("ring[700]", "ring[100]")))
                .containsExactly("ring[700] → ring[100]", "1,700 bytes (1.66 KiB) in 1 message");
        page.click(page.cell("ring[700]", "ring[100]"));
        assertThat(page.rows("#chare-traffic"))
                .containsExactly("ring[700]|ring[100]|1|1,700", "ring[100]|ring[700]|0|0");

        page.press("-");
        page.click("#chare-traffic .back");
        assertThat(page.hover(page.cell("ring[700]", "ring[100]"))).isEqualTo(block);
    }

    @Test
    void typedNamesGiveTheBytesBetweenTwoCharesAndFindARow() {
        page.open(large);
        assertThat(page.rows("#chare-traffic")).hasSize(10).startsWith("ring[1099]|ring[499]|1|2,099");

        page.type("#chare-traffic .to", "ring[517]");
        assertThat(page.rows("#chare-traffic")).containsExactly("ring[17]|ring[517]|1|1,017");
        page.type("#chare-traffic .from", "<img src>");
        assertThat(page.text("#chare-traffic .caption")).isEqualTo("No chare is named \"<img src>\".");
        page.type("#chare-traffic .from", "ring[17]");
        assertThat(page.hover(page.cell("ring[17]", "ring[517]")))
                .containsExactly("ring[17] → ring[517]", "1,017 bytes in 1 message");

        page.type("#find", "ring[777]");
        assertThat(page.lines("written", "#timeline")).contains("ring[776]", "ring[777]", "ring[778]");
        page.click("#reset");
        page.pressIn("#find", Keys.ENTER);
        assertThat(page.text("#in-view")).contains(" · 27 of 1,101 rows");
    }

    @Test
    void namesStayTextInTheMatrixAndItsInputs() {
        page.open(small);

        assertThat(page.hover(page.cell(NAME, "d"))).containsExactly(NAME + " → d", "800 bytes in 1 message");
        page.click(page.cell(NAME, "d"));
        assertThat(page.lines("texts", "#chare-traffic input")).containsExactly(NAME, "d");
        assertThat(page.rows("#chare-traffic")).startsWith(NAME + "|d|1|800");
        page.type("#chare-traffic .to", "<img");
        assertThat(page.lines("texts", "option")).contains(NAME);
        assertThat(page.rows("#node-traffic")).containsExactly("node 0|node 1|3|900");
    }

    @Test
    void nothingIsClippedAndNamesAreWholeAtAnyWidth() {
        page.open(small);

        // Sections are narrowest where they begin to share a line, at about 1,150, 1,700 and 1,850 pixels.
        for (int width : new int[] {800, 1100, 1150, 1280, 1710, 1850}) {
            page.resize(width);
            assertThat(page.lines("clipped")).as("at %d pixels", width).isEmpty();
            assertThat(String.join("", page.lines("written", "#timeline")))
                    .as("at %d pixels", width)
                    .contains(LONG_NAME, NAME);
        }
    }

    @Test
    void aTraceOfVersion1IsShadedFromItsFirstDroppedEvent() throws IOException {
        String trace = Traces.version1().replace("\"dropped\":0", "\"dropped\":1200,\"completeUntil\":9200");
        page.open(pageOf(Files.writeString(folder.resolve("trace.json"), trace)));

        assertThat(page.text("#dropped"))
                .isEqualTo("This trace is incomplete: it dropped 1,200 events. The figures cover only the first"
                        + " 9.20 ms, and the rest of the timeline is shaded.");
        assertState(2, 5000, "computing", "Computes 5.75 ms");
        assertState(2, 9400, "other", "Unknown: events were dropped");
        assertThat(page.hover(page.at(2.5, 8450))).contains("Tag halo, 800 bytes");
    }

    @Test
    void aTraceWithoutEventsOpens() throws IOException {
        page.open(pageOf(new TraceText()));

        assertThat(page.text("#in-view")).contains("0 of 0 rows");
        assertThat(page.rows("#operations")).containsExactly("None");
    }
}
