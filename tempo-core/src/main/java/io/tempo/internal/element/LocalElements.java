package io.tempo.internal.element;

import io.tempo.internal.actor.Caller;
import io.tempo.internal.address.ChareRef;
import io.tempo.internal.address.Id;
import io.tempo.internal.address.Key;
import io.tempo.internal.address.KeyRanges;
import io.tempo.internal.job.Failure;
import io.tempo.internal.job.Workload;
import io.tempo.internal.messaging.FlowControl;
import io.tempo.internal.sync.Signal;
import io.tempo.spi.Scheduler;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The elements that one keyed array has on this node. Any thread may use it, and no method blocks. */
public final class LocalElements implements FlowControl.Receiver {
    private final ChareRef address;
    private final List<Lane> lanes;
    private final Signal<Boolean> drained;
    private final Set<Integer> holders = new ConcurrentSkipListSet<>();
    private final Scheduler scheduler;
    private volatile Runnable cancelDeferralTimer = () -> {};

    /**
     * A count of elements that is not final.
     *
     * @param probed how many more will each answer whether they exist
     */
    public record Count(long known, long probed) {}

    /** Takes one element's load. It runs under a lane's lock. */
    public interface LoadVisitor {
        void visit(long position, long nanos, boolean isFixed);
    }

    public LocalElements(ElementServices services, KeyRanges.Range home) {
        this.address = addressOn(services.array(), services.node().index());
        this.scheduler = services.node().scheduler();
        this.lanes = Stream.generate(() -> new Lane(services, home))
                .limit(services.node().scheduler().parallelism())
                .toList();
        this.drained =
                Signal.all(lanes.stream().map(lane -> lane.drained).toList()).map(all -> true);
    }

    /** Returns the name by which flow control knows an array's elements on one node. */
    public static ChareRef addressOn(Id array, int node) {
        return new ChareRef(array, node, ChareRef.OWN_CONTEXT, node);
    }

    /** Uses the high bits of the hash, since a lane's table uses the low ones. */
    private Lane laneOf(int hash) {
        return lanes.get((int) ((Integer.toUnsignedLong(hash) * lanes.size()) >>> Integer.SIZE));
    }

    /**
     * Queues a call for a key, or forwards it. After a halt it drops the call. Returns false, and does nothing, if the
     * call must be forwarded and is not encoded.
     */
    public boolean post(Key key, Call call, int senderNode) {
        int hash = key.hashCode();
        return laneOf(hash).post(key, hash, call, senderNode);
    }

    /**
     * Posts a call to each entry whose home is here, and returns how many they are. A broadcast does not begin before its
     * {@link #release}.
     *
     * @param storedKeys keys that get the call even if they have no entry yet
     */
    public long postToAll(Call call, List<Key> storedKeys, int senderNode) {
        Map<Lane, List<Key>> byLane = storedKeys.stream().collect(Collectors.groupingBy(key -> laneOf(key.hashCode())));
        return lanes.stream()
                .mapToLong(lane -> lane.postToAll(call, byLane.getOrDefault(lane, List.of()), senderNode))
                .sum();
    }

    public void release(long broadcast) {
        lanes.forEach(lane -> lane.release(broadcast));
    }

    /**
     * Counts the elements whose home is here. Those that are elsewhere, or have not finished the calls of the probe's
     * sender, get the probe instead.
     */
    public Count count(Call.Query probe) {
        List<Count> counts = lanes.stream().map(lane -> lane.count(probe)).toList();
        return new Count(
                counts.stream().mapToLong(Count::known).sum(),
                counts.stream().mapToLong(Count::probed).sum());
    }

    /** No call begins between a pause and its end. */
    public void setPaused(boolean isPaused) {
        lanes.forEach(lane -> lane.setPaused(isPaused));
    }

    /**
     * Drops all elements and calls for good. The running calls see the failure at their next Tempo call or, if it is null,
     * are stopped.
     */
    public void halt(@Nullable Failure failure) {
        lanes.forEach(lane -> lane.halt(failure));
    }

    /** Lets {@code awaitAll} and the closing of the job go on without the calls that still run after a halt. */
    public void abandon() {
        lanes.forEach(Lane::abandon);
    }

    public boolean isHalted() {
        return lanes.stream().anyMatch(Lane::isHalted);
    }

    public boolean hasOpenCalls() {
        return lanes.stream().anyMatch(Lane::hasOpenCalls);
    }

    /** Leaves out the calls whose method has returned. Their callers may have the reply, and take them for ended. */
    public boolean hasUnfinishedCalls() {
        return lanes.stream().anyMatch(Lane::hasUnfinishedCalls);
    }

    /** Tells whether no key has an element, a call or a message here. */
    public boolean isEmpty() {
        return lanes.stream().allMatch(Lane::isEmpty);
    }

    /** As {@link Workload#stampIfStill}. */
    public long stampIfStill() {
        return Workload.sum(lanes.stream().mapToLong(Lane::stampIfStill));
    }

    /** As {@link Workload#running}. */
    public List<Workload.Running> running() {
        return lanes.stream().flatMap(lane -> lane.running().stream()).toList();
    }

    /** Returns the computing time of all calls since it was last asked. */
    public long takeLoad() {
        return lanes.stream().mapToLong(Lane::takeLoad).sum();
    }

    /** Sets the load of each element to zero. */
    public void forgetElementLoads() {
        lanes.forEach(Lane::forgetElementLoads);
    }

    public void forEachLoad(LoadVisitor visitor) {
        lanes.forEach(lane -> lane.forEachLoad(visitor));
    }

    /** Gives this node another range, and drops its forwards. No call may be on its way to a home. */
    public void rehome(KeyRanges.Range range) {
        lanes.forEach(lane -> lane.rehome(range));
        holders.clear();
        cancelDeferralTimer.run();
        endDeferral();
    }

    /** Lets the elements that are in a call now begin no further one until the next {@link #rehome}, or for at most this long. */
    public void deferRunning(long mostNanos) {
        lanes.forEach(Lane::deferRunning);
        cancelDeferralTimer = scheduler.after(mostNanos, this::endDeferral);
    }

    private void endDeferral() {
        lanes.forEach(Lane::endDeferral);
    }

    /** Tells whether a call to one of the chosen elements runs, and does not wait for another chare. */
    public boolean isComputing(Predicate<LocalElement> isChosen) {
        return lanes.stream().anyMatch(lane -> lane.isComputing(isChosen));
    }

    /** Returns the chosen entries in the order of their positions, without the forwards. */
    public List<LocalElement> select(Predicate<LocalElement> isChosen) {
        List<LocalElement> chosen = new ArrayList<>();
        lanes.forEach(lane -> lane.collect(isChosen, chosen));
        chosen.sort(Comparator.comparingLong(LocalElement::position));
        return chosen;
    }

    /** Returns the elements that can neither move nor be saved now: they run a call, or have a timer or a watch. */
    public List<LocalElement> bound() {
        return lanes.stream().flatMap(lane -> lane.bound().stream()).toList();
    }

    /** Returns the state of an element that is not {@link #bound}. It stays valid while no call begins or is posted. */
    public ElementState stateOf(LocalElement element) {
        return laneOf(element.hash).stateOf(element);
    }

    /** Forgets an element whose state is now on another node. */
    public void drop(LocalElement element) {
        laneOf(element.hash).drop(element);
    }

    /** Notes that an element has proved impossible to copy. */
    public void setFixed(LocalElement element) {
        laneOf(element.hash).setFixed(element);
    }

    /** Adds an element that has moved here or is restored. */
    public void put(ElementState state) {
        int hash = state.key().hashCode();
        laneOf(hash).put(state, hash);
    }

    /** Has the calls for a key, whose home is here, passed on to the node that holds its element. */
    public void addForward(Key key, int holder) {
        int hash = key.hashCode();
        laneOf(hash).addForward(key, hash, holder);
        holders.add(holder);
    }

    /** Returns the nodes to which the forwards pass calls. */
    public List<Integer> holders() {
        return List.copyOf(holders);
    }

    @Override
    public ChareRef address() {
        return address;
    }

    @Override
    public long unreadBytes() {
        return lanes.stream().mapToLong(Lane::queuedBytes).sum();
    }

    @Override
    public long takes() {
        return lanes.stream().mapToLong(Lane::begunCalls).sum();
    }

    @Override
    public boolean isWaitingForOthers() {
        return lanes.stream().noneMatch(Lane::hasWork) && !isComputing(element -> true);
    }

    /** Fires when the elements have halted, and their last call has ended. */
    @Override
    public Signal<Boolean> ending() {
        return drained;
    }

    /** Returns who waits for the reply to a call that waits or runs here. */
    public List<Caller> callers() {
        return lanes.stream().flatMap(lane -> lane.callers().stream()).toList();
    }

    /** Releases every broadcast. It is for when the node that should do so may be lost. */
    public void releaseAll() {
        lanes.forEach(Lane::releaseAll);
    }
}
