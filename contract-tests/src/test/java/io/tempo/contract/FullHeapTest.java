package io.tempo.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigFactory;
import io.tempo.Actors;
import io.tempo.Chare;
import io.tempo.ChareFailedException;
import io.tempo.ChareProxy;
import io.tempo.LimitExceededException;
import io.tempo.Member;
import io.tempo.Op;
import io.tempo.PeerFailedException;
import io.tempo.Pending;
import io.tempo.Steps;
import io.tempo.Tag;
import io.tempo.Tempo;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/** Node 1 is a JVM with a small heap. The tests share a job, which each must leave working. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class FullHeapTest {
    private static final int HEAP_MIB = 96;
    private static final int MIB = 1 << 20;
    private static final int CHUNK_BYTES = 32 << 10;

    private static final Tag<Object> BULK = Tag.of("bulk");
    private static final String NAMES_SIZE_AND_NODE =
            "(?s).*A message of 10066\\d{4} bytes from node 0 .* heap of node 1.*";

    private Tempo tempo;

    @BeforeAll
    void startJob() {
        tempo = withSmallWorker();
    }

    private static Tempo withSmallWorker() {
        return Tempo.start(smallWorkers(2));
    }

    private static Config smallWorkers(int nodes) {
        return ConfigFactory.parseString("tempo.nodes = " + nodes + "\ntempo.cluster.jvm-options = "
                + "[\"-XX:TieredStopAtLevel=1\", \"-XX:+UseG1GC\", \"-Xmx" + HEAP_MIB + "m\"]");
    }

    @AfterEach
    void nodeOneStillWorks() {
        assertThat(tempo.compute(4, self -> self.allreduce(self.node(), Op.sum())))
                .containsOnly(2);
    }

    @AfterAll
    void closeJob() {
        tempo.close();
    }

    private static List<byte[]> grow(Member self, List<byte[]> held) {
        for (int chunk = 0; chunk < 2 * self.node(); chunk++) {
            held.add(new byte[CHUNK_BYTES]);
        }
        return held;
    }

    private static void assertFailsForLackOfHeap(Runnable program) {
        assertThatThrownBy(program::run)
                .isInstanceOf(ChareFailedException.class)
                .hasMessageContaining("on node 1")
                .hasCauseInstanceOf(OutOfMemoryError.class);
    }

    @Test
    void membersThatFillTheHeapFailTheirArray() {
        assertFailsForLackOfHeap(() -> tempo.compute(6, self -> {
            for (List<byte[]> held = new ArrayList<>(); ; self.allreduceInPlace(new double[100], Op.sum())) {
                grow(self, held);
            }
        }));
    }

    @Test
    void statesThatFillTheHeapFailTheirSteppedArray() {
        assertFailsForLackOfHeap(() -> tempo.compute(
                6,
                Steps.<List<byte[]>>of(1_000_000, self -> new ArrayList<>(), (self, held, step) -> grow(self, held))));
    }

    @Test
    void aLeaderWithNoRoomForTheResultFailsItsArray() {
        assertThatThrownBy(() -> tempo.join(tempo.array(
                        4, self -> self.bcast(0, self.index() == 0 ? new byte[HEAP_MIB * MIB] : null))))
                .isInstanceOf(ChareFailedException.class)
                .hasCauseInstanceOf(LimitExceededException.class)
                .hasMessageContaining("from node 0 does not fit into the free heap of node 1");
    }

    @Test
    void aProgramMayUseMostOfTheHeapAndCatchAnAllocationThatIsTooLarge() {
        int chunks = 2 * HEAP_MIB * MIB / 3 / CHUNK_BYTES;
        int allocated = tempo.fork(1, self -> {
                    List<byte[]> held = new ArrayList<>();
                    while (held.size() < chunks) {
                        held.add(new byte[CHUNK_BYTES]);
                        self.sleep(Duration.ZERO);
                    }
                    try {
                        held.add(new byte[HEAP_MIB * MIB]);
                    } catch (OutOfMemoryError expected) {
                        self.sleep(Duration.ZERO);
                    }
                    return held.size();
                })
                .await();
        assertThat(allocated).isEqualTo(chunks);
    }

    @Test
    void aStolenForksResultThatDoesNotFitAtHomeIsDropped() {
        String error = tempo.fork(1, parent -> {
                    while (true) {
                        List<Pending<byte[]>> forks = new ArrayList<>();
                        while (forks.size() <= Runtime.getRuntime().availableProcessors()) {
                            forks.add(parent.forkAnywhere(self -> new byte[self.node() == 0 ? HEAP_MIB * MIB : 0]));
                        }
                        try {
                            forks.forEach(Pending::await);
                        } catch (LimitExceededException dropped) {
                            return dropped.getMessage();
                        }
                    }
                })
                .await();
        assertThat(error).matches(NAMES_SIZE_AND_NODE);
        tempo.awaitAll();
    }

    @Test
    void failedCollectivesKeepNoneOfTheirData() {
        for (int round = 0; round < HEAP_MIB; round++) {
            assertThatThrownBy(() -> tempo.join(tempo.array(2, self -> {
                        if (self.node() == 1) {
                            throw new IllegalStateException("before the call");
                        }
                        self.bcast(0, new byte[2 * MIB]);
                    })))
                    .hasCauseInstanceOf(IllegalStateException.class);
        }
    }

    @Test
    void brokenCallsOfALiveArrayKeepNoneOfTheirData() {
        List<Integer> broken = tempo.compute(4, self -> {
            int count = 0;
            for (int round = 0; round < HEAP_MIB; round++) {
                // Member 2 leaves before member 3 comes, so node 1 has no leader to take the root's segments.
                if (self.index() == 2) {
                    Thread.currentThread().interrupt();
                }
                if (self.index() == 3) {
                    self.receive(2, Contract.GO);
                }
                try {
                    self.bcast(0, self.index() == 0 ? new byte[2 * MIB] : null);
                } catch (CancellationException | PeerFailedException e) {
                    count++;
                }
                if (Thread.interrupted()) {
                    self.send(3, Contract.GO, true);
                }
                self.barrier();
            }
            return count;
        });
        assertThat(broken).containsOnly(HEAP_MIB);
    }

    @Test
    void aNodeWithNoRoomForAMessageToAllDoesNotKeepItFromTheNodeBelow() {
        try (Tempo chain = Tempo.start(Setup.CHAINS.withFallback(smallWorkers(3)))) {
            ChareProxy main = chain.proxy();
            var receivers = chain.group(self -> {
                List<byte[]> held = new ArrayList<>();
                while (self.node() == 1 && held.size() < 3 * HEAP_MIB * MIB / 4 / CHUNK_BYTES) {
                    held.add(new byte[CHUNK_BYTES]);
                }
                self.send(main, Contract.GO, true);
                if (self.node() == 1) {
                    assertThatThrownBy(() -> self.receive(BULK))
                            .isInstanceOf(LimitExceededException.class)
                            .hasMessageContaining("from node 0 does not fit into the free heap of node 1");
                } else {
                    assertThat(((byte[]) self.receive(BULK)).length).isEqualTo(HEAP_MIB * MIB / 4);
                }
                assertThat(self.receive(BULK)).isEqualTo("later");
                // This use keeps the chunks reachable until here.
                held.clear();
            });
            receivers.forEach(member -> chain.receive(Contract.GO.from(member)));
            chain.sendAll(receivers, BULK, new byte[HEAP_MIB * MIB / 4]);
            chain.sendAll(receivers, BULK, "later");
            chain.join(receivers);
        }
    }

    @Test
    void aMessageTooLargeForTheHeapThrowsAtItsReceiveAndLaterOnesArrive() {
        var receivers = tempo.group(self -> {
            if (self.node() == 1) {
                for (Runnable receive : List.<Runnable>of(
                        () -> self.receive(BULK),
                        () -> self.receiveInto(BULK, new byte[1]),
                        () -> self.receive(BULK))) {
                    assertThatThrownBy(receive::run)
                            .isInstanceOf(LimitExceededException.class)
                            .hasMessageMatching(NAMES_SIZE_AND_NODE);
                }
                assertThat(self.receive(BULK)).isEqualTo("next");
            }
        });
        byte[] large = new byte[HEAP_MIB * MIB];
        tempo.send(receivers.at(1), BULK, large);
        tempo.send(receivers.at(1), BULK, List.of(large));
        tempo.sendAll(receivers, BULK, large);
        tempo.send(receivers.at(1), BULK, "next");
        tempo.join(receivers);
    }

    @Test
    void aStepTooLargeForTheHeapFailsItsCollective() {
        assertThatThrownBy(() -> tempo.join(tempo.group(
                        self -> self.gather(1, new byte[self.node() == 0 ? HEAP_MIB * MIB : 0]))))
                .isInstanceOf(ChareFailedException.class)
                .hasMessageMatching(NAMES_SIZE_AND_NODE);
    }

    public interface Allocator {
        byte[] allocate(int bytes);
    }

    private static ChareProxy allocatorOn(Chare creator, int node) {
        return creator.spawn(node, Actors.serving(self -> (Allocator) byte[]::new));
    }

    @Test
    void aResultOrAReplyTooLargeForTheHeapThrowsAtItsCaller() {
        tempo.join(tempo.spawn(1, self -> {
            assertThatThrownBy(self.fork(0, other -> new byte[HEAP_MIB * MIB])::await)
                    .hasMessageMatching(NAMES_SIZE_AND_NODE);
            ChareProxy actor = allocatorOn(self, 0);
            assertThatThrownBy(() -> Actors.proxy(Allocator.class, actor).allocate(HEAP_MIB * MIB))
                    .hasMessageMatching(NAMES_SIZE_AND_NODE);
            self.stop(actor);
        }));
    }

    @Test
    void anActorsCallerLearnsOnWhichNodeTheHeapIsFull() {
        ChareProxy actor = allocatorOn(tempo, 1);
        assertThatThrownBy(() -> Actors.proxy(Allocator.class, actor).allocate(HEAP_MIB * MIB))
                .isInstanceOf(OutOfMemoryError.class)
                .hasMessageContaining("node 1");
        assertFailsForLackOfHeap(() -> tempo.join(actor));
    }

    @Test
    void aBodyTooLargeForItsNodeFailsTheJobWithTheNodeAndTheSize() {
        byte[] captured = new byte[HEAP_MIB * MIB];
        try (Tempo own = withSmallWorker()) {
            assertThatThrownBy(() -> own.fork(1, self -> captured.length).await())
                    .isInstanceOf(PeerFailedException.class)
                    .hasMessageMatching(NAMES_SIZE_AND_NODE);
        }
    }
}
