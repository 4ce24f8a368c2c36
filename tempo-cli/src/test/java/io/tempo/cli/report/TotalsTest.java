package io.tempo.cli.report;

import static io.tempo.cli.report.trace.Trace.NOBODY;
import static org.assertj.core.api.Assertions.assertThat;

import io.tempo.cli.report.OperationTotal.Kind;
import io.tempo.cli.report.trace.Table;
import io.tempo.cli.report.trace.Trace;
import io.tempo.cli.report.trace.TraceFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The totals by operation, and the traffic between pairs. */
class TotalsTest {
    @TempDir
    Path folder;

    private final TraceText text =
            new TraceText().run(1, "main", 0, 0, 100).run(2, "a", 0, 0, 100).run(3, "b", 1, 0, 100);

    @Test
    void eachTagHasItsOwnTotalAndMainIsKeptApart() throws IOException {
        text.message(2, 1, "x", 1, 90, 0, 95)
                .message(2, 3, "x", 10, 5, 0, 10)
                .message(2, 3, "x", 20, 15, 10, 40)
                .message(2, 3, "y", 300, 45, 40, 47)
                .sleeps(2, 50, 60);

        assertThat(OperationTotal.allIn(read()))
                .containsExactlyInAnyOrder(
                        new OperationTotal(new Kind("receive", "x", true), 1, 1, 95_000, 95_000, 0),
                        new OperationTotal(new Kind("receive", "x", false), 2, 30, 40_000, 30_000, 2),
                        new OperationTotal(new Kind("receive", "y", false), 1, 300, 7_000, 7_000, 3),
                        new OperationTotal(new Kind("send", "x", false), 3, 31, 0, 0, NOBODY),
                        new OperationTotal(new Kind("send", "y", false), 1, 300, 0, 0, NOBODY));
    }

    @Test
    void waitingForACoreIsNotWaitingForTheOperation() throws IOException {
        text.waits(2, "barrier", 10, 50)
                .lacksCore(2, 5, 12)
                .lacksCore(2, 20, 23)
                .lacksCore(2, 30, 55)
                .waits(2, "barrier", 60, 80)
                .lacksCore(3, 0, 100);

        assertThat(OperationTotal.allIn(read()))
                .containsExactly(new OperationTotal(new Kind("barrier", null, false), 2, 0, 35_000, 20_000, 1));
    }

    @Test
    void whatFollowsTheFirstDroppedEventDoesNotCount() throws IOException {
        text.header("\"dropped\":5,\"completeUntil\":50")
                .message(2, 3, "x", 8, 10, 20, 70)
                .lacksCore(3, 45, 70)
                .message(2, 3, "x", 800, 60, 75, 90);

        assertThat(OperationTotal.allIn(read()))
                .containsExactly(
                        new OperationTotal(new Kind("receive", "x", false), 1, 8, 25_000, 25_000, 0),
                        new OperationTotal(new Kind("send", "x", false), 1, 8, 0, 0, NOBODY));
        assertThat(rows(Traffic.betweenChares(read()))).containsExactly("1 to 2: 1 with 8 bytes");
    }

    @Test
    void trafficCountsRepliesAndAllStaysOfAChareButNoSpawns() throws IOException {
        text.sends(1, 2, "spawn", "", 0, 0)
                .sends(2, 3, "send", "x", 5, 10)
                .reply(3, 2, 70, 20, 10, 25)
                .run(2, "a", 1, 100, 200)
                .sends(2, 3, "send", "y", 6, 110);

        assertThat(rows(Traffic.betweenChares(read())))
                .containsExactly("1 to 2: 2 with 11 bytes", "2 to 1: 1 with 70 bytes");
    }

    @Test
    void linksRunFromSendersToReceivers() throws IOException {
        text.header("\"links\":[[1,0,2,100],[0,1,3,900]]");

        assertThat(rows(Traffic.betweenNodes(read().header())))
                .containsExactly("0 to 1: 3 with 900 bytes", "1 to 0: 2 with 100 bytes");
    }

    private Trace read() throws IOException {
        return TraceFile.read(text.writeTo(folder.resolve("trace.json")));
    }

    private static List<String> rows(Table pairs) {
        return IntStream.range(0, pairs.size())
                .mapToObj(row -> pairs.get(row, Traffic.FROM) + " to " + pairs.get(row, Traffic.TO) + ": "
                        + pairs.get(row, Traffic.COUNT) + " with " + pairs.get(row, Traffic.BYTES) + " bytes")
                .toList();
    }
}
