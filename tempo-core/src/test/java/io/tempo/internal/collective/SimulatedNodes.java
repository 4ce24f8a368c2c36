package io.tempo.internal.collective;

import static org.assertj.core.api.Assertions.assertThat;

import io.tempo.internal.address.Placement;
import io.tempo.internal.address.RankMap;
import io.tempo.internal.bulk.IncomingArray;
import io.tempo.internal.bulk.Region;
import io.tempo.internal.codec.Codec;
import io.tempo.internal.collective.base.AlgorithmTable;
import io.tempo.internal.collective.base.LocalRank;
import io.tempo.internal.collective.base.Port;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;

/** Runs one collective call on a set of nodes, each a thread with a {@link Port} of queues, and counts the messages. */
final class SimulatedNodes {
    private final RankMap rankMap;
    private final AlgorithmTable algorithms;
    private final Codec codec = new Codec(getClass().getClassLoader(), 1 << 30, 100);
    private final Map<List<Integer>, CompletableFuture<Port.Received>> steps = new ConcurrentHashMap<>();
    private final Map<List<Integer>, Region> posted = new ConcurrentHashMap<>();
    private final AtomicInteger sent = new AtomicInteger();
    private final AtomicInteger received = new AtomicInteger();

    interface Part {
        Collective<?> of(LocalRank localRank, int index);
    }

    SimulatedNodes(Placement placement, AlgorithmTable algorithms) {
        this.rankMap = new RankMap(placement);
        this.algorithms = algorithms;
    }

    /** Returns each member's result. */
    List<Object> run(Part part) {
        Object[] results = new Object[rankMap.size()];
        try (ExecutorService nodes = Executors.newVirtualThreadPerTaskExecutor()) {
            List<CompletableFuture<Void>> ends = IntStream.range(0, rankMap.ranks())
                    .mapToObj(rank -> CompletableFuture.runAsync(() -> runNode(rank, part, results), nodes))
                    .toList();
            ends.forEach(CompletableFuture::join);
        }
        assertThat(received.get()).as("messages received").isEqualTo(sent.get());
        return Arrays.asList(results);
    }

    int messages() {
        return sent.get();
    }

    private void runNode(int rank, Part part, Object[] results) {
        LocalRank localRank = new LocalRank(codec, algorithms, rankMap, rankMap.node(rank));
        List<Collective<?>> local = Arrays.stream(rankMap.members(rank))
                .<Collective<?>>mapToObj(index -> part.of(localRank, index))
                .toList();
        local.stream().skip(1).forEach(local.getFirst()::combine);
        Object shared = local.getFirst().run(local, new QueuePort(rank));
        for (int slot = 0; slot < local.size(); slot++) {
            results[localRank.member(slot)] = local.get(slot).finish(shared);
        }
    }

    private final class QueuePort implements Port {
        private final int rank;

        QueuePort(int rank) {
            this.rank = rank;
        }

        @Override
        public int rank() {
            return rank;
        }

        @Override
        public int ranks() {
            return rankMap.ranks();
        }

        @Override
        public void send(int to, int step, byte[]... parts) {
            send(to, step, parts, null);
        }

        @Override
        public void sendArray(int to, int step, Region elements, byte[]... parts) {
            // Like a link, it writes to a posted region while that region's node goes on with other things.
            Region into = posted.remove(List.of(rank, to, step));
            if (into != null) {
                elements.copyTo(into);
            }
            send(to, step, parts, into != null ? IncomingArray.IN_PLACE : elements.copy());
        }

        private void send(int to, int step, byte[][] parts, Object array) {
            assertThat(to).isNotEqualTo(rank);
            Received message =
                    new Received(Arrays.stream(parts).map(byte[]::clone).toArray(byte[][]::new), array);
            assertThat(slot(rank, to, step).complete(message))
                    .as("a step's first use")
                    .isTrue();
            sent.incrementAndGet();
        }

        @Override
        public void post(int from, int step, Region into) {
            posted.put(List.of(from, rank, step), into);
        }

        @Override
        public byte[][] receive(int from, int step) {
            return receiveArray(from, step).parts();
        }

        @Override
        public Received receiveArray(int from, int step) {
            received.incrementAndGet();
            return slot(from, rank, step).copy().orTimeout(20, TimeUnit.SECONDS).join();
        }

        private CompletableFuture<Port.Received> slot(int from, int to, int step) {
            return steps.computeIfAbsent(List.of(from, to, step), key -> new CompletableFuture<>());
        }

        @Override
        public void share(int count, IntConsumer task) {
            IntStream.range(0, count).forEach(task);
        }

        @Override
        public RuntimeException operatorFailed(int member, Throwable thrown) {
            return new IllegalStateException(thrown);
        }
    }
}
