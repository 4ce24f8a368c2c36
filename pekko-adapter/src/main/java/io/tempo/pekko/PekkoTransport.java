package io.tempo.pekko;

import com.typesafe.config.Config;
import io.tempo.TempoException;
import io.tempo.pekko.internal.classes.ClassServer;
import io.tempo.pekko.internal.config.ClassChecksums;
import io.tempo.pekko.internal.config.ClassPath;
import io.tempo.pekko.internal.config.ClusterSettings;
import io.tempo.pekko.internal.config.Endpoint;
import io.tempo.pekko.internal.config.JobIdentity;
import io.tempo.pekko.internal.config.Secret;
import io.tempo.pekko.internal.join.Fingerprint;
import io.tempo.pekko.internal.join.JoinServer;
import io.tempo.pekko.internal.join.SeedRestartedException;
import io.tempo.pekko.internal.join.WorkerCountFile;
import io.tempo.pekko.internal.launch.LocalWorkers;
import io.tempo.pekko.internal.launch.ProcessMembership;
import io.tempo.pekko.internal.standalone.PekkoMembership;
import io.tempo.pekko.internal.standalone.StandaloneWire;
import io.tempo.pekko.internal.wire.Inbound;
import io.tempo.spi.Environment;
import io.tempo.spi.Transport;
import io.tempo.spi.Worker;
import java.util.OptionalInt;

/** Runs a job's nodes in separate JVMs: as a Pekko cluster, or on one host as processes that node 0 watches. */
public final class PekkoTransport implements Transport {
    /** {@code bin/tempo --restarts} sets this system property on node 0, and the workers get it with the job's settings. */
    private static final String RESTARTS_LEFT = "io.tempo.restarts-left";

    @Override
    public String name() {
        return "pekko";
    }

    @Override
    public Environment open(Config config, ClassLoader classLoader) {
        ClusterSettings settings = new ClusterSettings(config);
        if (settings.seed != null && settings.index != 0) {
            throw settings.bad(
                    "index", "only node 0 runs the program. Start node " + settings.index + " with `tempo node`.");
        }
        Inbound inbound = new Inbound();
        ClassServer classes = new ClassServer(classLoader, settings::warn);
        LocalWorkers workers = new LocalWorkers(inbound, classes);
        StandaloneWire wire = null;
        try {
            ClassPath classPath = ClassPath.of(classLoader);
            // The workers start first, so that their JVMs load their classes while this one goes on.
            if (settings.seed == null) {
                workers.start(settings, classPath);
            }
            JobIdentity job = JobIdentity.startingNow();
            Secret secret = Secret.of(settings);
            workers.configure(settings, secret);
            Config started = config;
            if (settings.usesPekko) {
                WorkerCountFile countFile = new WorkerCountFile(settings);
                PekkoMembership membership = new PekkoMembership(settings, 0, secret, inbound, () -> {
                    countFile.delete();
                    workers.awaitEnd();
                });
                wire = membership.wire();
                ClassChecksums checksums = settings.seed == null ? ClassChecksums.NONE : ClassChecksums.of(classPath);
                classes.refuseChangesFrom(checksums);
                JoinServer server = new JoinServer(
                        settings, membership, job, Fingerprint.of(settings, classPath, checksums), countFile);
                server.open(classes);
                workers.announce(Integer.toString(membership.endpoint().port()));
                started = server.awaitAll();
                wire.admissions()
                        .setLauncher(() -> workers.addThrough(
                                server, membership.endpoint().port(), settings, secret, classLoader));
            } else {
                ProcessMembership membership = new ProcessMembership(settings, 0, inbound, workers);
                wire = membership.wire();
                membership.startJob(job, secret);
            }
            wire.admissions().setKiller(workers::killLost);
            return job.environment(started, classLoader, wire);
        } catch (RuntimeException | Error e) {
            workers.kill();
            if (wire != null) {
                wire.close();
            }
            throw e;
        }
    }

    @Override
    public void join(Config config, ClassLoader classLoader) {
        serve(config, classLoader);
    }

    /**
     * Joins the job at {@code tempo.cluster.seed}, and blocks until it ends or this node has left it. In a job that is still
     * starting, the node gets {@code tempo.cluster.index} unless that is 0. If node 0 was started with {@code --restarts}
     * and is lost, this joins its successor.
     *
     * @param config this node's resolved settings
     * @param classLoader what loads this node's own classes. Those that it lacks come from node 0
     * @throws com.typesafe.config.ConfigException if a setting is wrong
     * @throws TempoException if the node is refused, the job does not start in time, or node 0 is lost
     */
    public static void serve(Config config, ClassLoader classLoader) {
        ClusterSettings settings = ClusterSettings.ofWorker(config);
        if (settings.seed == null) {
            throw settings.bad("seed", "a node needs node 0's \"host:port\", here or in the variable TEMPO_SEED.");
        }

        OptionalInt index = serveOneJob(settings, settings.seed, settings.index, classLoader);
        while (index.isPresent()) {
            index = serveOneJob(settings, settings.seed, index.getAsInt(), classLoader);
        }
    }

    /** If node 0 is lost and has or will have a successor, returns the index to ask that one for. */
    private static OptionalInt serveOneJob(
            ClusterSettings settings, Endpoint seed, int index, ClassLoader classLoader) {
        Inbound inbound = new Inbound();
        PekkoMembership membership = new PekkoMembership(settings, index, Secret.of(settings), inbound, () -> {});
        try (StandaloneWire wire = membership.wire()) {
            Environment job = membership.joinAsWorker(seed, classLoader);
            if (Worker.serve(job)) {
                return OptionalInt.empty();
            }
            String loss = inbound.firstLoss.getNow("Node 0 is lost.");
            boolean isRestarted =
                    job.config().hasPath(RESTARTS_LEFT) && job.config().getLong(RESTARTS_LEFT) > 0;
            if (!isRestarted || inbound.fault() != null) {
                throw new TempoException(loss);
            }
            settings.warn(loss);
            settings.warn(JoinServer.nameOf(settings.index) + " waits for node 0 to start again.");
            // A starting job has no place for a higher index, so this worker could not stand in for one that is gone.
            return OptionalInt.of(index < job.config().getInt("tempo.nodes") ? index : 0);
        } catch (SeedRestartedException e) {
            settings.warn(String.valueOf(e.getMessage()));
            return OptionalInt.of(index);
        }
    }
}
