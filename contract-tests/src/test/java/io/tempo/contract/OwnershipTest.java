package io.tempo.contract;

import static org.assertj.core.api.Assertions.assertThat;

import com.typesafe.config.ConfigFactory;
import io.tempo.ArrayProxy;
import io.tempo.ChareStoppedError;
import io.tempo.Layout;
import io.tempo.Member;
import io.tempo.Op;
import io.tempo.PeerFailedException;
import io.tempo.Redistribution;
import io.tempo.Tag;
import io.tempo.Tempo;
import java.util.Arrays;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Once a call has thrown, Tempo no longer touches the arrays given to it. All nodes are in this JVM, so the test can
 * see those arrays.
 */
class OwnershipTest {
    private static final int MEMBERS = 6;
    private static final int LENGTH = 400_000;
    private static final int ROUNDS = 12;
    private static final int STRIDE = 1000;

    /**
     * What a member writes into its arrays after a throw. The inputs are positive, so a negative sum must include this.
     */
    private static final long MARK = -1_000_000;

    private static final Tag<Boolean> CALLING = Tag.of("calling");
    private static final AtomicReferenceArray<Attempt> ATTEMPTS = new AtomicReferenceArray<>(MEMBERS);

    private static final class Attempt {
        final CompletableFuture<Thread> thread = new CompletableFuture<>();
        final long[] source = new long[LENGTH];
        final long[] target = new long[LENGTH];
        volatile boolean threw;
    }

    enum Call {
        ALLREDUCE,
        BCAST,
        REDISTRIBUTION;

        void make(Member self, long[] source, long[] target) {
            switch (this) {
                case ALLREDUCE -> self.allreduceInPlace(target, Op.sum());
                case BCAST -> self.bcastInPlace(0, target);
                case REDISTRIBUTION ->
                    Redistribution.plan(
                                    Layout.block(MEMBERS * LENGTH, MEMBERS),
                                    Layout.blockCyclic(MEMBERS * LENGTH, MEMBERS, STRIDE))
                            .run(self, source, target);
            }
        }
    }

    @ParameterizedTest
    @CsvSource({
        "ONE_JVM, ALLREDUCE",
        "ONE_JVM, BCAST",
        "ONE_JVM, REDISTRIBUTION",
        "ROUGH_WIRE, ALLREDUCE",
        "ROUGH_WIRE, BCAST"
    })
    void arraysAreNeitherReadNorWrittenAfterAnInterruptOrAStop(Setup setup, Call call) {
        try (Tempo tempo = setup.start("")) {
            for (int round = 0; round < ROUNDS; round++) {
                ArrayProxy array = start(tempo, call, MEMBERS);
                if (round % 2 == 0) {
                    tempo.stop(array.at(round % MEMBERS));
                } else {
                    ATTEMPTS.get(round % MEMBERS).thread.join().interrupt();
                }
                tempo.join(array);
                for (int index = 0; index < MEMBERS; index++) {
                    Attempt attempt = ATTEMPTS.get(index);
                    if (attempt.threw) {
                        assertThat(isMarked(attempt.target))
                                .as("left as marked")
                                .isTrue();
                    } else {
                        assertThat(Arrays.stream(attempt.target).min().orElseThrow())
                                .as("the least element of a result")
                                .isPositive();
                    }
                }
            }
        }
    }

    /** Returns when the first {@code awaited} members are about to make the call. */
    private static ArrayProxy start(Tempo tempo, Call call, int awaited) {
        for (int index = 0; index < MEMBERS; index++) {
            ATTEMPTS.set(index, new Attempt());
            Arrays.fill(ATTEMPTS.get(index).source, 1);
            Arrays.fill(ATTEMPTS.get(index).target, 1);
        }
        var main = tempo.proxy();
        ArrayProxy array = tempo.array(MEMBERS, self -> {
            Attempt attempt = ATTEMPTS.get(self.index());
            attempt.thread.complete(Thread.currentThread());
            try {
                if (self.index() < awaited) {
                    self.send(main, CALLING, true);
                }
                call.make(self, attempt.source, attempt.target);
            } catch (CancellationException | PeerFailedException | ChareStoppedError cutShort) {
                attempt.threw = true;
                for (int at = LENGTH - 1; at >= 0; at -= STRIDE) {
                    attempt.source[at] = MARK;
                    attempt.target[at] = MARK;
                }
            }
        });
        for (int index = 0; index < awaited; index++) {
            tempo.receive(CALLING);
        }
        return array;
    }

    private static boolean isMarked(long[] array) {
        for (int at = LENGTH - 1; at >= 0; at -= STRIDE) {
            if (array[at] != MARK) {
                return false;
            }
        }
        return true;
    }

    @Test
    void aMemberThatLeavesDoesNotWaitForASilentNode() {
        InProcessCluster cluster = new InProcessCluster(ConfigFactory.parseString("tempo.nodes = 3"));
        try (Tempo tempo = cluster.tempo()) {
            Runnable unblock = cluster.block(1, 0);
            ArrayProxy array = start(tempo, Call.ALLREDUCE, 2);
            tempo.stop(array.at(0));
            tempo.join(array.at(0));
            assertThat(ATTEMPTS.get(0).threw).isTrue();
            unblock.run();
            tempo.join(array);
        }
    }
}
