package io.tempo.internal.keyed;

import io.tempo.internal.address.ChareRef;
import io.tempo.internal.address.Id;
import io.tempo.internal.address.KeyRanges;
import io.tempo.internal.balance.RangeBalancer;
import io.tempo.internal.base.NodeContext;
import io.tempo.internal.cluster.Membership;
import io.tempo.internal.element.LocalElement;
import io.tempo.internal.job.Failure;
import io.tempo.internal.job.Outcome;
import io.tempo.internal.sync.Signal;
import io.tempo.internal.task.BackgroundTask;
import io.tempo.internal.task.ErrorText;
import io.tempo.internal.task.LeaveObstacle;
import io.tempo.internal.task.NodeLostException;
import io.tempo.internal.task.NodeTask;
import io.tempo.internal.task.NodeTasks;
import io.tempo.internal.trace.job.MoveReason;
import io.tempo.spi.Wait;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Fits the keyed arrays to the nodes that are up, after one has joined, is leaving or is lost. Node 0 calls it inside {@link
 * KeyedBalancer#exclusively}. Each method throws {@link NodeLostException} if a node is lost meanwhile.
 */
public final class Repartitioner {
    private static final Wait FOR_NODES = () -> "for the keyed arrays to be fitted to the nodes";

    private final KeyedArrays arrays;
    private final KeyedServices services;
    private final Membership membership;
    private final NodeContext node;

    /** The ranges that the arrays had at one moment. */
    public static final class Ranges {
        private final Map<KeyedArray, KeyRanges> byArray = new HashMap<>();
    }

    public Repartitioner(KeyedArrays arrays) {
        this.arrays = arrays;
        this.services = arrays.services;
        this.membership = services.membership();
        this.node = services.node();
        services.tasks().add(new LostCalls(arrays));
        if (node.settings().membership().continuesAfterLoss()) {
            // A call that is made once the loss is known must wait for the new ranges, and not be lost too.
            membership.onLoss(lost -> arrays.all().stream()
                    .filter(array -> hasRangeOn(array, lost))
                    .forEach(KeyedArray::hold));
        }
    }

    private static boolean hasRangeOn(KeyedArray array, int host) {
        return Arrays.binarySearch(array.ranges().nodes(), host) >= 0;
    }

    private List<KeyedArray> running() {
        return arrays.all().stream().filter(array -> !array.isHalted()).toList();
    }

    private NodeTasks.On<KeyedArrays> on(int[] nodes, BackgroundTask task) {
        return services.tasks().on(nodes, KeyedArrays.class, task, FOR_NODES);
    }

    /** Makes all arrays known on a joining node, which gets no range yet. */
    public void copyTo(int joining, BackgroundTask task) throws IOException {
        int[] target = {joining};
        if (membership.losses() > 0) {
            on(target, task).run((there, unused) -> there.services.store().noteEarlierLoss());
        }
        for (KeyedArray array : arrays.all()) {
            Id id = array.id;
            Id owner = array.owner;
            byte[] definition = node.codec().encode(array.definition);
            KeyRanges ranges = array.ranges();
            on(target, task).run((there, unused) -> {
                try {
                    there.add(id, definition, owner, ranges);
                } catch (NodeLostException addedAllTheSame) {
                    // What follows from that loss for the array is done on this node too.
                }
            });
            if (array.isHalted()) {
                // The news of its end may have reached the node before the array did.
                array.ending.subscribe(outcome -> services.tasks()
                        .begin(
                                target,
                                KeyedArrays.class,
                                (there, unused) -> {
                                    there.addEnded(id, outcome);
                                    return true;
                                },
                                Boolean::logicalAnd));
            }
        }
        Map<Id, Outcome> failures = arrays.failures();
        on(target, task).run((there, unused) -> failures.forEach(there::addEnded));
    }

    /** Shares each array out among the nodes that are up. */
    public void spread(BackgroundTask task) throws IOException {
        for (KeyedArray array : running()) {
            String obstacle =
                    move(array, share(array, task), MoveReason.JOIN, task).obstacle();
            if (!obstacle.isEmpty()) {
                node.log().warn(obstacle + ".");
            }
        }
    }

    private ElementTransfer.Report move(KeyedArray array, KeyRanges ranges, MoveReason reason, BackgroundTask task)
            throws IOException {
        try {
            return Migration.run(services, array.id, ranges, membership.active(), reason, "", task);
        } catch (IOException e) {
            array.failMove(ErrorText.describe(e));
            throw e;
        }
    }

    /** Fails every array, because a repair has not finished and they may still be held. */
    public void failAll(String reason) {
        running().forEach(array -> array.failMove(reason));
    }

    /** Returns ranges with about as many elements for each core. The balancer refines them by the measured load. */
    private KeyRanges share(KeyedArray array, BackgroundTask task) throws IOException {
        int[] up = membership.up();
        Id id = array.id;
        if (array.definition.locator() == null) {
            return KeyRanges.even(up, true);
        }
        List<RangeBalancer.NodeLoad> counts = on(membership.active(), task)
                .ask((there, unused) -> List.of(countOn(there, id)), NodeTask.Combiner.concatenation());
        List<RangeBalancer.Stretch> stretches =
                counts.stream().flatMap(count -> count.stretches().stream()).toList();
        int[] cores = new int[node.count()];
        counts.stream()
                .filter(count -> Arrays.binarySearch(up, count.node()) >= 0)
                .forEach(count -> cores[count.node()] = count.cores());
        return stretches.isEmpty() ? KeyRanges.even(up, false) : RangeBalancer.split(stretches, cores);
    }

    private static RangeBalancer.NodeLoad countOn(KeyedArrays arrays, Id id) {
        List<RangeBalancer.Stretch> elements = new ArrayList<>();
        arrays.ifLive(
                id,
                array -> array.elements
                        .select(any -> true)
                        .forEach(element -> elements.add(new RangeBalancer.Stretch(element.position(), 1))));
        NodeContext here = arrays.services.node();
        return RangeBalancer.NodeLoad.of(here.index(), here.scheduler().parallelism(), 0, elements);
    }

    /** Moves the elements off a leaving node, as far as they can move now. */
    public void evacuate(int leaving, BackgroundTask task) throws IOException {
        for (KeyedArray array : running()) {
            Id id = array.id;
            if (hasRangeOn(array, leaving)) {
                move(array, share(array, task), MoveReason.LEAVE, task);
            } else if (on(new int[] {leaving}, task)
                    .ask((there, unused) -> holdsMovable(there.find(id)), Boolean::logicalOr)) {
                move(array, array.ranges(), MoveReason.LEAVE, task);
            }
        }
    }

    private static boolean holdsMovable(@Nullable KeyedArray array) {
        return array != null
                && !array.elements
                        .select(element -> !element.isIdleWithTimersOrWatches())
                        .isEmpty();
    }

    /**
     * Returns an element that this node holds, preferring one that waiting will not help to move. Any node may call it.
     *
     * @param hasTriedToMove whether a move has just found out which elements cannot be copied
     */
    public Optional<LeaveObstacle> obstacleHere(boolean hasTriedToMove) {
        Optional<LeaveObstacle> found = Optional.empty();
        for (KeyedArray array : arrays.all()) {
            found = LeaveObstacle.worse(
                    found,
                    first(array, LocalElement::isIdleWithTimersOrWatches)
                            .map(name -> LeaveObstacle.lasting(name + " has a timer or a watch, and so cannot move")));
            found = LeaveObstacle.worse(
                    found,
                    first(array, element -> hasTriedToMove && element.isFixed())
                            .map(name -> LeaveObstacle.lasting(name + " cannot be copied, and so cannot move")));
            found = LeaveObstacle.worse(
                    found,
                    first(array, any -> true).map(name -> LeaveObstacle.passing(name + " is in the middle of a call")));
        }
        return found;
    }

    private static Optional<ChareRef> first(KeyedArray array, Predicate<LocalElement> isChosen) {
        return array.elements.select(isChosen).stream()
                .findFirst()
                .map(element -> element.key().addressIn(array.id));
    }

    public Ranges ranges() {
        Ranges now = new Ranges();
        running().forEach(array -> now.byArray.put(array, array.ranges()));
        return now;
    }

    /** Undoes an evacuation. An array whose earlier ranges no longer fit the nodes is shared out anew. */
    public void restore(Ranges before, BackgroundTask task) throws IOException {
        for (KeyedArray array : running()) {
            KeyRanges old = before.byArray.get(array);
            move(
                    array,
                    old != null && Arrays.stream(old.nodes()).allMatch(membership::isUp) ? old : share(array, task),
                    MoveReason.STAY,
                    task);
        }
    }

    /** Tells the user which arrays go on without a lost node's elements. */
    public void warnOfLoss(int lost) {
        running().stream()
                .filter(array -> !array.definition.isStored())
                .forEach(array -> node.log()
                        .warn("the elements of " + array.id + " that were on node " + lost
                                + " are lost. Each starts afresh on another node at its next call"));
    }

    /** Gives a lost node's keys to the others, and fails the calls that were lost with it. It also finishes a broken move. */
    public void repair(Failure loss, BackgroundTask task) throws IOException {
        for (KeyedArray array : running()) {
            Id id = array.id;
            NodeTasks.On<KeyedArrays> survivors = on(membership.active(), task);
            survivors.run((there, remote) -> Migration.drainAfter(there, id, remote, KeyedArray::hold));
            survivors.run((there, remote) -> Migration.drainAfter(there, id, remote, share -> {
                Signal<Outcome> due = share.nextLoss;
                share.nextLoss = new Signal<>();
                due.fire(Outcome.of(loss, true));
            }));
            // Every broadcast has now reached all the elements that it ever will.
            survivors.run((there, remote) -> there.ifLive(id, share -> share.elements.releaseAll()));
            move(array, share(array, task), MoveReason.LOSS, task);
            LostCalls.fail(id, loss, services.tasks().on(membership.active(), LostCalls.class, task, FOR_NODES));
        }
    }
}
