package io.tempo;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigFactory;
import io.tempo.internal.Bootstrap;
import io.tempo.internal.phases.PhaseProgram;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The runtime of one job, and its main chare.
 *
 * <pre>{@code
 * Tempo.run(1000, self -> {
 *     int sum = self.allreduce(self.index(), Op.sum());
 *     if (self.index() == 0) System.out.println(sum);
 * });
 * }</pre>
 *
 * <p>Only one thread at a time may use its {@link Chare} methods. Each other thread opens its own {@link #inbox}.
 * Several runtimes can live in one JVM, and they are independent. Do not implement this interface: it will gain
 * methods.
 */
public interface Tempo extends Chare, AutoCloseable {
    /**
     * Starts a job with the settings of {@code ConfigFactory.load()}, and blocks until all its nodes are up.
     *
     * @throws com.typesafe.config.ConfigException if a setting is wrong
     * @throws TempoException if a node does not come up
     */
    static Tempo start() {
        return start(ConfigFactory.empty());
    }

    /** As {@link #start()}, with {@code overrides} taking precedence over system properties and files. */
    static Tempo start(Config overrides) {
        return Bootstrap.start(overrides);
    }

    /**
     * Makes this JVM a worker of the job at {@code tempo.cluster.seed}, as {@code tempo node} does, and blocks until that job ends or
     * the worker has left it. The job may be running already. It takes the settings of {@code ConfigFactory.load()}.
     *
     * @throws com.typesafe.config.ConfigException if a setting is wrong
     * @throws TempoException if the worker is refused, the job does not start in time, or node 0 is lost
     */
    static void serve() {
        Bootstrap.join();
    }

    /**
     * Starts a job, runs {@code body} in an array of {@code size} members, waits for every chare, and closes the job.
     *
     * @throws ChareFailedException if a chare failed, and no other call or watch has reported it
     */
    static void run(int size, Body<? super Member> body) {
        try (Tempo tempo = start()) {
            tempo.array(size, body);
            tempo.awaitAll();
        }
    }

    /**
     * Makes an array whose members can be saved, restored and moved, and blocks until they are ready to run. If
     * {@code tempo.checkpoint.directory} holds a checkpoint of it, they resume from it.
     *
     * @throws CheckpointException if that folder cannot be used, or its checkpoint does not fit this array
     */
    ArrayProxy array(ArraySpec spec, Steps<?, ?> steps);

    /** As {@link #array(ArraySpec, Steps)}, with the members in blocks. */
    default ArrayProxy array(int size, Steps<?, ?> steps) {
        return array(ArraySpec.of(size), steps);
    }

    /**
     * As {@link #array(ArraySpec, Steps)}, and blocks for the members' results, in index order.
     *
     * @throws ChareFailedException if a member throws, or a checkpoint cannot be saved
     */
    <R extends @Nullable Object> List<R> compute(ArraySpec spec, Steps<?, R> steps);

    /** As {@link #compute(ArraySpec, Steps)}, with the members in blocks. */
    default <R extends @Nullable Object> List<R> compute(int size, Steps<?, R> steps) {
        return this.<R>compute(ArraySpec.of(size), steps);
    }

    /**
     * Runs {@link Phases} on the main chare's thread, and returns the last state. After {@code start} and after each phase
     * it waits as {@link #awaitQuiescence} does. The settings of {@code tempo.checkpoint} apply, with a phase counting as a
     * step. If that folder holds a checkpoint of these phases, they resume from it.
     *
     * @throws CheckpointException if a checkpoint cannot be saved, for instance because a chare is still alive, or does not
     *     fit this program
     * @throws ChareFailedException if a chare or a keyed array has failed, or a phase has thrown a checked exception. An
     *     unchecked one is thrown as it is.
     */
    default <S extends @Nullable Object> S compute(Phases<S> phases) {
        return ((PhaseProgram.Host) this).<S>run(phases.program());
    }

    /**
     * Returns the step at which an array made from {@link Steps} began in this job: 0, or the step of the checkpoint
     * that it resumed from. If the main chare sends or receives something for each step, its loop should start at this
     * step.
     */
    long firstStep(ArrayProxy array);

    /**
     * Opens a chare through which another thread of your program can send and receive. Any thread may call this, and it
     * does not block. Close the inbox when the thread is done with it.
     */
    Inbox inbox();

    /**
     * Blocks until every chare on every node has ended, except this one and the inboxes.
     *
     * @throws ChareFailedException if a chare failed, and no other call or watch has reported it
     */
    void awaitAll();

    /**
     * Blocks until the job is quiet: on every node, each chare has ended or is in a Tempo wait with no timeout, and no
     * message or one-off timer is under way. Inboxes and periodic timers do not count.
     *
     * @throws ChareFailedException if a chare failed, and no other call or watch has reported it
     */
    void awaitQuiescence();

    /**
     * Starts a worker on this host, blocks until it has joined the job, and returns its index. Keyed arrays have spread onto it by
     * then, and stepped arrays do at the end of their current step. Any thread may call it.
     *
     * @throws LimitExceededException if the job has {@code tempo.cluster.max-nodes} live nodes already
     * @throws TempoException if the worker does not come up, or no node can join this kind of job
     */
    int addNode();

    /**
     * Moves the members of stepped arrays, the elements, the queued forks and the shared values off a worker, and blocks until that
     * has left the job. Nothing is lost and nothing rolls back. It waits for the steps, calls and forks that run there to end. Any
     * thread may call it.
     *
     * @throws IllegalArgumentException if the node is node 0, or is not alive
     * @throws TempoException if the node holds a chare that cannot move, or is not empty within {@code tempo.cluster.leave-timeout}.
     *     The message names that chare, and the node stays in the job.
     */
    void removeNode(int node);

    /**
     * Saves a checkpoint of the running stepped arrays at the end of their current step, or of the running phases at the
     * end of the current phase, and blocks until it is on disk. Any thread may call it, but not from inside a step or a
     * phase, which could then never end.
     *
     * @throws CheckpointException if {@code tempo.checkpoint.directory} is not set, if no stepped array or phases run or
     *     they end first, or if the checkpoint cannot be saved
     */
    void checkpoint();

    /**
     * Blocks until node 0 gets SIGTERM or SIGINT, or another thread closes the job. Any thread may call it. After a signal,
     * the program has {@code tempo.cluster.leave-timeout} to finish its work and {@link #close} the job, and all workers
     * stay meanwhile. The JVM exits once the job is closed and the caller's thread has ended. A job inside an application's
     * ActorSystem gets no signals.
     *
     * @throws PeerFailedException if the job fails, as it does when a node is lost
     */
    void awaitShutdown();

    /**
     * Describes the live job as a deadlock report would: who runs and who waits, at which line, and for what. Any
     * thread may call it at any time, and it blocks only until the nodes have answered. The text is for people, and may
     * change.
     */
    String status();

    /**
     * Stops every chare, waits for them for at most {@code tempo.stop-timeout}, and shuts the nodes down. It logs one
     * warning if it had to stop any. Any thread may call it, any number of times.
     *
     * @throws ChareFailedException if a chare failed, and no other call or watch has reported it
     */
    @Override
    void close();
}
