package io.tempo.simulator;

import static java.util.Objects.requireNonNull;

import com.typesafe.config.Config;
import io.tempo.spi.Environment;
import io.tempo.spi.Scheduler;
import io.tempo.spi.Strand;
import io.tempo.spi.Worker;
import java.util.List;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One simulated job, from the start of its nodes to their end. */
final class Simulation {
    /**
     * An id is encoded in as few bytes as it needs. Every id from this one up needs five, so the random id does not
     * change the length of any frame.
     */
    private static final int LEAST_JOB_ID = 1 << 30;

    final Engine engine;
    final Network network;
    final SimulatedStore store;
    final Slowdowns slowdowns = new Slowdowns();

    private final Config config;
    private final Config settings;
    private final List<SimulatedNode> nodes = new CopyOnWriteArrayList<>();
    private final List<SimulatedProcess> processes = new CopyOnWriteArrayList<>();
    private final SimulatedAdmissions admissions = new SimulatedAdmissions(this::startLateWorker);
    private final int job = ThreadLocalRandom.current().nextInt(LEAST_JOB_ID, Integer.MAX_VALUE);

    private final List<Fault> faults;
    private final AtomicInteger workers = new AtomicInteger();
    private final Strand mainStrand;
    private volatile long predictedNanos = -1;
    private volatile @Nullable ClassLoader classLoader;

    @SuppressWarnings("NullAway") // The admissions use this object only once the job runs.
    Simulation(Config config) {
        this.config = config;
        settings = config.getConfig("tempo.simulation");
        int count = config.getInt("tempo.nodes");
        faults = Fault.parseAll(
                settings.getList("faults"),
                count,
                !config.getString("tempo.cluster.max-nodes").equals("auto"));
        SplittableRandom random = new SplittableRandom(settings.getLong("seed"));
        engine = new Engine(random.split(), settings.getString("computing").equals("measured"));
        store = new SimulatedStore(settings);
        IntStream.range(0, count).forEach(index -> newNode());
        network = new Network(engine, nodes, admissions, settings, random.split());
        mainStrand = nodes.getFirst().borrowedStrand();
    }

    private SimulatedNode newNode() {
        int index = nodes.size();
        processes.add(new SimulatedProcess(nanos -> engine.at(engine.after(nanos), () -> end(index, true))));
        nodes.add(new SimulatedNode(this, index, settings.getInt("cores")));
        return nodes.getLast();
    }

    /** Starts the workers, and returns node 0's environment. The caller has the first turn. */
    Environment open(ClassLoader loader) {
        classLoader = loader;
        engine.open();
        nodes.stream().skip(1).forEach(this::startWorker);
        if (workers.get() > 0) {
            // Lets each worker run until it listens and waits, so that no frame reaches it too early.
            mainStrand.park(() -> "for the workers to start", 1);
        }
        faults.forEach(fault -> fault.scheduleIn(this));
        return environmentOf(nodes.getFirst());
    }

    SimulatedProcess processOf(int node) {
        return processes.get(node);
    }

    private Environment environmentOf(SimulatedNode node) {
        return new Environment(job, config, requireNonNull(classLoader), node, network.wireOf(node));
    }

    private void startWorker(SimulatedNode node) {
        workers.incrementAndGet();
        engine.makeReady(new SimulatedThread(node, "worker@node" + node.index, () -> serve(environmentOf(node))));
    }

    private int startLateWorker() {
        SimulatedNode node = newNode();
        network.add(node);
        startWorker(node);
        return node.index;
    }

    /** Starts a worker that joins the running job, if that has room. */
    void join() {
        if (nodes.getFirst().isUp()) {
            admissions.join();
        }
    }

    /** Has a worker hand over what it holds and leave. */
    void leave(int index) {
        if (nodes.getFirst().isUp()) {
            admissions.leave(index);
        }
    }

    /** Tells whether a node has started and not ended. A fault for any other node does nothing. */
    boolean isRunning(int index) {
        return index < nodes.size() && nodes.get(index).isUp();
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
            for (SimulatedNode node : List.copyOf(nodes).subList(1, nodes.size())) {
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
