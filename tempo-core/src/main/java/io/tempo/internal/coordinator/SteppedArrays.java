package io.tempo.internal.coordinator;

import static java.util.Objects.requireNonNull;

import io.tempo.ArraySpec;
import io.tempo.Steps;
import io.tempo.TempoException;
import io.tempo.internal.address.CollectionRef;
import io.tempo.internal.address.Id;
import io.tempo.internal.address.Placement;
import io.tempo.internal.address.Ref;
import io.tempo.internal.base.NodeContext;
import io.tempo.internal.chare.LocalChare;
import io.tempo.internal.settings.StepSettings;
import io.tempo.internal.spawn.Spawner;
import io.tempo.internal.steps.StepProgram;
import io.tempo.internal.task.BackgroundTask;
import io.tempo.internal.task.LeaveObstacle;
import io.tempo.spi.Wait;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/** The main chare's operations on stepped arrays. Each call passes its work on to the coordinator's strand. */
public final class SteppedArrays {
    private final NodeContext node;
    private final CoordinatorServices services;
    private final StepSettings settings;
    private final StepCoordinator coordinator;
    private final AtomicLong made = new AtomicLong();

    public SteppedArrays(CoordinatorServices services) {
        this.node = services.node();
        this.services = services;
        this.settings = node.settings().steps();
        this.coordinator = new StepCoordinator(services);
    }

    /**
     * Creates a stepped array, and blocks the main chare until the members are ready. {@code beforeStart} gets the
     * array's address before any member runs.
     */
    public CollectionRef create(
            LocalChare main, ArraySpec spec, Steps<?, ?> steps, boolean hasResult, Consumer<Ref> beforeStart) {
        StepProgram program = StepProgram.of(requireNonNull(steps, "steps"), hasResult, settings.everySteps());
        Placement placement = Spawner.placementOf(spec, node);
        byte[] encodedProgram = node.isAlone() ? new byte[0] : node.codec().encode(program);
        CollectionRef ref =
                CollectionRef.of(SteppedArray.idOf(node.job(), made.incrementAndGet(), spec.name()), placement);
        SteppedArray array = new SteppedArray(
                ref,
                program,
                encodedProgram,
                node,
                services.participants().logs().order.now());
        beforeStart.accept(ref);
        services.participants().of(ref.id()).take(program);
        main.set
                .services
                .totals()
                .countCode(encodedProgram.length, services.membership().active().length - 1);
        coordinator.start(array);
        Optional<TempoException> problem =
                main.await(array.readiness, Wait.in("array", () -> "for the start of " + ref));
        if (problem.isPresent()) {
            problem.get().fillInStackTrace();
            throw problem.get();
        }
        main.checkPeers();
        return ref;
    }

    /** As {@link Tempo#firstStep}. */
    public long firstStep(Id array) {
        return coordinator.guardOf(array).firstStep(services.rpc());
    }

    /**
     * Blocks the main chare until the job is quiet, and no rollback has steps left to repeat.
     *
     * @param awaitQuiet blocks until no chare can run and no message is under way
     */
    public void awaitQuiescence(LocalChare main, Runnable awaitQuiet) {
        boolean isNoted = false;
        while (!isNoted) {
            int losses = services.membership().losses();
            awaitQuiet.run();
            isNoted = !settings.savesCheckpoints()
                    || made.get() == 0
                    || main.await(
                            coordinator.noteQuiescence(losses),
                            Wait.in("awaitQuiescence", () -> "for the job to fall quiet"));
        }
    }

    /**
     * Tells whether the job can go on without a worker: an array can roll back, or all have ended and the job is
     * closing.
     */
    public boolean canRecover() {
        return settings.savesCheckpoints()
                && (coordinator.hasRunningArrays()
                        || (made.get() > 0 && services.job().isClosing()));
    }

    public boolean isAnyRunning() {
        return coordinator.hasRunningArrays();
    }

    /**
     * Gives a joining node the state of all arrays, and runs {@code markUp} before that state changes again. If the node cannot
     * take the state, it returns the reason instead.
     */
    public Optional<String> enrol(int joining, Runnable markUp, BackgroundTask task) {
        return coordinator.call(changes -> changes.enrol(joining, markUp), task);
    }

    /** Has the arrays spread over the nodes that are up, each at the end of its current step. It does not wait for that. */
    public void spread(BackgroundTask task) {
        coordinator.call(
                changes -> {
                    changes.pauseStale();
                    return true;
                },
                task);
    }

    /** Has the members on a leaving node move at the end of their current step. Returns what is still there. */
    public Optional<LeaveObstacle> evacuate(int leaving, BackgroundTask task) {
        return coordinator.call(changes -> changes.evacuate(leaving), task);
    }

    /** Runs {@code markExiting} and does without a leaving node from then on, or else returns what the arrays still need there. */
    public Optional<LeaveObstacle> release(int leaving, Runnable markExiting, BackgroundTask task) {
        return coordinator.call(changes -> changes.release(leaving, markExiting), task);
    }

    /** Lets another job use the checkpoint folder. */
    public void close() {
        coordinator.close();
    }
}
