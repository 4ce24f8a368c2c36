package io.tempo.simulator;

import com.typesafe.config.Config;
import io.tempo.spi.Environment;
import io.tempo.spi.Scheduler;
import io.tempo.spi.Strand;
import io.tempo.spi.Worker;
import java.util.List;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.IntStream;

/** One simulated job, from the start of its nodes to their end. */
final class Simulation {
    /**
     * An id is encoded in as few bytes as it needs. Every id from this one up needs five, so the random id does not
     * change the length of any frame.
     */
    private static final int LEAST_JOB_ID = 1 << 30;

    final Engine engine;
    final Network network;

    private final Config config;
    private final Config settings;
    private final List<SimulatedNode> nodes;
    private final List<SimulatedProcess> processes;
    private final List<Fault> faults;
    private final AtomicInteger workers = new AtomicInteger();
    private final Strand mainStrand;
    private volatile long predictedNanos = -1;

    Simulation(Config config) {
        this.config = config;
        settings = config.getConfig("tempo.simulation");
        int count = config.getInt("tempo.nodes");
        faults = settings.getList("faults").stream()
                .map(fault -> Fault.parse(fault, count))
                .toList();
        SplittableRandom random = new SplittableRandom(settings.getLong("seed"));
        engine = new Engine(random.split(), settings.getString("computing").equals("measured"));
        int cores = settings.getInt("cores");
        nodes = IntStream.range(0, count)
                .mapToObj(index -> new SimulatedNode(this, index, cores))
                .toList();
        processes = IntStream.range(0, count)
                .mapToObj(index ->
                        new SimulatedProcess(nanos -> engine.at(engine.after(nanos), () -> end(index, true))))
                .toList();
        network = new Network(engine, nodes, settings, random.split());
        mainStrand = nodes.getFirst().borrowedStrand();
    }

    /** Starts the workers, and returns node 0's environment. The caller has the first turn. */
    Environment open(ClassLoader classLoader) {
        int job = ThreadLocalRandom.current().nextInt(LEAST_JOB_ID, Integer.MAX_VALUE);
        Function<SimulatedNode, Environment> environment = node ->
                new Environment(job, config, classLoader, node, network.wireOf(node), processes.get(node.index));
        engine.open();
        for (SimulatedNode node : nodes.subList(1, nodes.size())) {
            workers.incrementAndGet();
            engine.makeReady(
                    new SimulatedThread(node, "worker@node" + node.index, () -> serve(environment.apply(node))));
        }
        if (workers.get() > 0) {
            // Lets each worker run until it listens and waits, so that no frame reaches it too early.
            mainStrand.park(() -> "for the workers to start", 1);
        }
        faults.forEach(fault -> engine.at(fault.atNanos(), () -> fault.applyTo(this)));
        return environment.apply(nodes.getFirst());
    }

    private void serve(Environment environment) {
        try {
            Worker.serve(environment);
        } finally {
            if (workers.decrementAndGet() == 0) {
                mainStrand.wake();
            }
        }
    }

    /** Ends a node as {@code kill -9} would. */
    void kill(int index) {
        end(index, false);
    }

    /** Sends a node SIGTERM. */
    void signal(int index) {
        processes.get(index).signal();
    }

    /** Ends a node's process. Node 0 holds the program, so the whole job ends with it. */
    private void end(int index, boolean isAfterSignal) {
        if (predictedNanos >= 0 || nodes.get(index).isDead()) {
            return;
        }
        for (SimulatedNode node : index == 0 ? nodes : List.of(nodes.get(index))) {
            node.die((isAfterSignal ? "SIGTERM ended node " : "The simulation killed node ")
                    + node.index
                    + (node.index == 0 ? ", and the job with it." : "."));
            engine.wakeThreadsOf(node);
        }
        long noticedNanos = engine.after(settings.getDuration("detection").toNanos());
        for (SimulatedNode node : nodes) {
            network.reportLoss(
                    node.index, index, isAfterSignal ? "SIGTERM ended it" : "the simulation killed it", noticedNanos);
        }
    }

    void onClosing() {
        predictedNanos = engine.now();
    }

    /** Runs the workers to their end, once node 0 has left. */
    void close() {
        try {
            for (SimulatedNode node : nodes.subList(1, nodes.size())) {
                network.reportLoss(node.index, 0, "it has closed the job", engine.after(TimeUnit.SECONDS.toNanos(1)));
            }
            if (nodes.getFirst().isDead()) {
                // Lets the chares of the dead job end one at a time, before closing the engine releases all threads at
                // once.
                engine.sleepUntil(engine.current(), engine.after(1));
            }
            while (workers.get() > 0 && !nodes.getFirst().isDead()) {
                boolean wasInterrupted = Thread.interrupted();
                mainStrand.park(() -> "for the workers to end", Scheduler.NO_DEADLINE);
                if (wasInterrupted) {
                    Thread.currentThread().interrupt();
                }
            }
        } finally {
            engine.close();
        }
        if (settings.getBoolean("report") && !nodes.getFirst().isDead()) {
            System.err.printf(
                    Locale.ROOT,
                    "predicted time = %.6f s (%d simulated %s, seed %d, %s computing)%n",
                    predictedNanos / 1e9,
                    nodes.size(),
                    nodes.size() == 1 ? "node" : "nodes",
                    settings.getLong("seed"),
                    settings.getString("computing"));
        }
    }
}
