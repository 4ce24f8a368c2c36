package io.tempo.internal.future;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import io.tempo.internal.base.NodeContext;
import io.tempo.internal.testing.ManualCluster;
import java.lang.ref.Reference;
import java.time.Duration;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class ExportTableTest {
    private static final int HALF_OF_BUDGET = ExportTable.MOST_READ_BYTES / 2;

    @AutoClose
    private final ManualCluster cluster = new ManualCluster(1);

    private final NodeContext node = cluster.node(0).context;
    private final ExportTable table = new ExportTable(node.scheduler());

    /** Returns bytes with a handle of a new result. Nothing else refers to that result. */
    private byte[] send(long number) {
        byte[] encoded = new byte[1];
        table.onEncoded(encoded, List.of(new ExportedResult(node, number, null)));
        return encoded;
    }

    private void complete(long number, int bytes) {
        requireNonNull(table.find(number)).complete(new Completion.Value(new byte[bytes]));
    }

    /** Collects the garbage until the result is gone, which the test's timeout bounds. */
    private void awaitGone(long number) {
        while (table.find(number) != null) {
            System.gc();
            cluster.advance(Duration.ofSeconds(10));
        }
    }

    @Test
    void readResultsGiveWayToLaterOnesUnlessTheirBytesAreStillHere() {
        byte[] held = send(0);
        for (long number = 0; number < 4; number++) {
            if (number > 0) {
                send(number);
            }
            table.onDecoded(number);
            complete(number, number == 3 ? 1 : HALF_OF_BUDGET);
        }

        try {
            awaitGone(1);

            assertThat(LongStream.of(0, 2, 3).mapToObj(table::find)).doesNotContainNull();
        } finally {
            Reference.reachabilityFence(held);
        }
    }

    @Test
    void anUnreadResultIsKeptForAnHourAfterItsWorkHasEnded() {
        for (long number = 0; number < 3; number++) {
            send(number);
        }
        complete(0, 1);
        cluster.advance(ExportTable.LONGEST_KEEP.dividedBy(2));
        complete(1, 1);
        cluster.advance(ExportTable.LONGEST_KEEP.dividedBy(2));

        awaitGone(0);

        assertThat(table.find(1)).isNotNull();
        cluster.advance(ExportTable.LONGEST_KEEP);
        awaitGone(1);
        assertThat(table.find(2)).isNotNull();
    }
}
