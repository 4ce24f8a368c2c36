package io.tempo.contract;

import static org.assertj.core.api.Assertions.assertThat;

import com.typesafe.config.Config;
import io.tempo.Tempo;
import io.tempo.internal.node.Node;
import io.tempo.internal.settings.Settings;
import io.tempo.spi.Environment;
import io.tempo.spi.Scheduler;
import io.tempo.spi.Wire;
import io.tempo.spi.Worker;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntFunction;

/** The nodes of a job in one JVM, joined by a wire that delays each link differently and loses a frame now and then. */
final class InProcessCluster {
    private static final int MAX_DELAY_MICROS = 400;
    private static final int FRAMES_PER_LOSS = 2000;

    private final int nodes;
    private final List<Lane> lanes = new ArrayList<>();
    private final Map<Integer, Wire.Listener> listeners = new ConcurrentHashMap<>();
    private final List<Thread> workers = new ArrayList<>();
    private final Tempo tempo;

    InProcessCluster(Config overrides) {
        ClassLoader loader = getClass().getClassLoader();
        Config config = Settings.load(overrides, loader);
        Settings settings = Settings.of(config);
        nodes = settings.nodes();
        for (int lane = 0; lane < nodes * nodes; lane++) {
            lanes.add(new Lane(lane / nodes, lane % nodes));
        }
        Instant start = Instant.now();
        int job = System.identityHashCode(this);
        IntFunction<Environment> environment =
                node -> new Environment(job, config, loader, Scheduler.onVirtualThreads(start), new End(node));
        for (int node = 1; node < nodes; node++) {
            Environment own = environment.apply(node);
            workers.add(Thread.ofPlatform().daemon().start(() -> Worker.serve(own)));
        }
        tempo = Node.startMain(environment.apply(0), settings);
    }

    Tempo tempo() {
        return tempo;
    }

    /** Holds back all frames from one node to another, until the returned action is run. */
    Runnable block(int from, int to) {
        CompletableFuture<Void> gate = new CompletableFuture<>();
        lanes.get(from * nodes + to).thread.execute(gate::join);
        return () -> gate.complete(null);
    }

    /** Cuts a node off, and reports its loss to all nodes. */
    void lose(int lost) {
        Wire.Listener own = listeners.remove(lost);
        listeners.values().forEach(listener -> listener.onNodeLost(lost, "the test cut it off"));
        own.onNodeLost(0, "the test cut it off");
    }

    /** Tells one node alone that another is lost, while frames still pass both ways. */
    void misinform(int told, int lost) {
        listeners.get(told).onNodeLost(lost, "the test said so");
    }

    private final class Lane {
        final ThreadPoolExecutor thread = new ThreadPoolExecutor(
                0,
                1,
                1,
                TimeUnit.SECONDS,
                new java.util.concurrent.LinkedBlockingQueue<>(),
                Thread.ofPlatform().daemon().factory());
        final int from;
        final int to;
        final Random random;

        Lane(int from, int to) {
            this.from = from;
            this.to = to;
            this.random = new Random(31L * from + to);
        }

        void carry(byte[] frame) {
            if (random.nextInt(4) == 0) {
                LockSupport.parkNanos(1000L * random.nextInt(MAX_DELAY_MICROS));
            }
            Wire.Listener listener = listeners.get(to);
            if (listener != null && listeners.containsKey(from) && random.nextInt(FRAMES_PER_LOSS) != 0) {
                listener.onFrame(from, frame);
            }
        }
    }

    private final class End implements Wire {
        private final int node;

        End(int node) {
            this.node = node;
        }

        @Override
        public int node() {
            return node;
        }

        @Override
        public int nodes() {
            return nodes;
        }

        @Override
        public int maxFrameBytes() {
            return 64 * 1024;
        }

        @Override
        public void listen(Wire.Listener listener) {
            listeners.put(node, listener);
        }

        @Override
        public void send(int to, byte[] frame) {
            Lane lane = lanes.get(node * nodes + to);
            lane.thread.execute(() -> lane.carry(frame));
        }

        @Override
        public void close() {
            if (node != 0) {
                return;
            }
            listeners.remove(0);
            listeners.values().forEach(listener -> listener.onNodeLost(0, "it closed"));
            for (Thread worker : workers) {
                try {
                    assertThat(worker.join(Duration.ofSeconds(30)))
                            .as("a worker has ended")
                            .isTrue();
                } catch (InterruptedException e) {
                    Thread.currentThread().interrupt();
                }
            }
        }
    }
}
