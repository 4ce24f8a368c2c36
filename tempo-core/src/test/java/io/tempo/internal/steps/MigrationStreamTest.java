package io.tempo.internal.steps;

import static org.assertj.core.api.Assertions.assertThat;

import io.tempo.internal.address.Id;
import io.tempo.internal.task.BackgroundTask;
import io.tempo.internal.testing.ManualCluster;
import io.tempo.internal.testing.NodeParts;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class MigrationStreamTest {
    private static final Id ARRAY = new Id(ManualCluster.JOB, 0, -1, Id.Kind.ARRAY, "");

    @AutoClose
    private final ManualCluster cluster = new ManualCluster(2);

    private final MigrationStream incoming = new MigrationStream();
    private boolean isSent;

    /** Moves a member from node 0 to node 1. Call it only once. */
    private void send(int member, byte[] source, int from, int count) {
        NodeParts node = cluster.node(0);
        cluster.node(1).rpc.on(MigrationStream.Piece.class, incoming::add);
        StepServices services = new StepServices(
                node.context, node.network, node.rpc, node.job, null, null, null, null, null, null, null);
        new BackgroundTask.Starter(node.context, node.network, node.job, node.failures).start("move", task -> {
            try (OutputStream out = MigrationStream.to(1, ARRAY, member, services, task)) {
                out.write(source, from, count);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
            isSent = true;
        });
        cluster.settle();
    }

    @Test
    void aMemberOfSeveralPiecesArrivesByteForByte() throws IOException {
        byte[] source = new byte[300_000];
        new Random(1).nextBytes(source);
        send(4, source, 7, 290_000);
        assertThat(incoming.takeAll().get(4).readAllBytes()).isEqualTo(Arrays.copyOfRange(source, 7, 290_007));
    }

    @Test
    void aLongMemberWaitsForRoomOnTheLinkAndIsNotQueuedWhole() {
        byte[] source = new byte[12 << 20];
        cluster.hold(0, 1);
        send(4, source, 0, source.length);
        assertThat(isSent).isFalse();
        cluster.release(0, 1);
        assertThat(isSent).isTrue();
    }

    @Test
    void thePiecesOfDifferentMembersAreKeptApartAndHandedOverOnce() throws IOException {
        incoming.add(new MigrationStream.Piece(ARRAY, 2, new byte[] {1}));
        incoming.add(new MigrationStream.Piece(ARRAY, 5, new byte[] {9}));
        incoming.add(new MigrationStream.Piece(ARRAY, 2, new byte[] {2, 3}));
        Map<Integer, InputStream> streams = incoming.takeAll();
        assertThat(streams.get(2).readAllBytes()).containsExactly(1, 2, 3);
        assertThat(streams.get(5).readAllBytes()).containsExactly(9);
        assertThat(incoming.takeAll()).isEmpty();
    }
}
