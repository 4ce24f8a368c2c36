package io.tempo.internal.elastic;

import io.tempo.internal.address.Id;
import io.tempo.internal.chare.ChareSet;
import io.tempo.internal.chare.LocalChare;
import io.tempo.internal.cluster.ControlMessage;
import io.tempo.internal.cluster.Membership;
import io.tempo.internal.job.Failure;
import io.tempo.internal.task.BackgroundTask;
import io.tempo.internal.task.LeaveObstacle;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;

/** A node's own part in a leave. Node 0 calls it through node tasks. */
public final class LeavingNode {
    /** What the links are told of a node that has left. */
    static final String REASON = "it has left the job";

    private final NodeChangeServices services;

    record Exit() implements ControlMessage {}

    private record Exited(int node) implements ControlMessage {}

    /** {@code exit} ends this node, once all that it has sent has arrived. */
    LeavingNode(NodeChangeServices services, Runnable exit) {
        this.services = services;
        services.rpc().on(Exit.class, message -> {
            services.rpc().tellCoordinator(new Exited(services.node().index()));
            exit.run();
        });
        services.rpc().on(Exited.class, message -> services.base().network().disconnect(message.node, REASON));
    }

    /** Returns once no chare or fork that this node has sent to a leaving one is still under way. */
    void flush(BackgroundTask task) {
        task.await(services.contexts().spawner().creationsSent(), () -> "for the creations under way");
        task.awaitDrain();
    }

    /** Returns a chare or an element that this node holds, apart from the members of stepped arrays. */
    Optional<LeaveObstacle> resident() {
        Optional<LeaveObstacle> found = Optional.empty();
        List<ChareSet> sets = services.base().directory().sets().stream()
                .filter(set -> !set.id.isStepped() && set.id.kind() != Id.Kind.ELEMENT)
                .sorted(Comparator.comparingInt((ChareSet set) -> set.id.creator())
                        .thenComparingLong(set -> set.id.counter()))
                .toList();
        for (ChareSet set : sets) {
            found = LeaveObstacle.worse(
                    found,
                    IntStream.range(0, set.slots())
                            .mapToObj(set::chareInSlot)
                            .filter(chare -> chare != null && !chare.hasEnded())
                            .findFirst()
                            .map(this::obstacleOf));
        }
        return LeaveObstacle.worse(
                found,
                services.keyedArrays()
                        .obstacleHere(
                                services.membership().stateOf(services.node().index()) == Membership.State.LEAVING));
    }

    /** A fork ends by itself, and so does a chare that a step has started or that is being stopped. */
    private LeaveObstacle obstacleOf(LocalChare chare) {
        Id owner = chare.set.owner;
        boolean endsSoon = chare.set.isFork()
                || chare.isStopped()
                || chare.isAboutToStop()
                || (owner != null && !services.logs().boundaryOf(owner).isRetired());
        return endsSoon
                ? LeaveObstacle.passing(chare.ref.describe() + " still runs there")
                : LeaveObstacle.lasting(chare.ref.describe() + " runs there, and cannot move");
    }

    /** Returns what is left on this node, after its members and elements have been moved. */
    Optional<LeaveObstacle> remainder() {
        long forksSoFar = services.contexts().stealing().nextSerial();
        Optional<LeaveObstacle> resident = resident();
        if (resident.isPresent()) {
            return resident;
        }
        if (!services.base().replies().deferredCallers().isEmpty()) {
            return Optional.of(LeaveObstacle.passing("it still owes the reply to a call"));
        }
        if (services.job().hasOpenFutures()) {
            return Optional.of(LeaveObstacle.passing(
                    "a future of toFuture, or a Pending that it has sent, has not completed there"));
        }
        boolean isIdle = services.contexts().stealing().dropUnawaitedBefore(forksSoFar)
                && services.base().chares().termination().running() == 0
                && !services.job().hasBackgroundWork();
        return isIdle
                ? Optional.empty()
                : Optional.of(LeaveObstacle.passing("the results of forks or queries still pass through it"));
    }

    /** Sends off what others may still ask this node for. Returns the failures of its chares, which later joins must throw. */
    List<Failure> finish(BackgroundTask task) {
        services.rpc().handOverAnswers();
        services.pendings().handOver();
        task.awaitDrain();
        return services.base().directory().sets().stream()
                .map(ChareSet::failure)
                .filter(Objects::nonNull)
                .toList();
    }
}
