package io.tempo.internal.keyed;

import io.tempo.KeyedSpec;
import io.tempo.TempoException;
import io.tempo.internal.actor.Caller;
import io.tempo.internal.address.ChareRef;
import io.tempo.internal.address.Id;
import io.tempo.internal.address.Key;
import io.tempo.internal.address.KeyRanges;
import io.tempo.internal.base.NodeContext;
import io.tempo.internal.cluster.Membership;
import io.tempo.internal.element.BurstingLanes;
import io.tempo.internal.element.Call;
import io.tempo.internal.element.CallHandler;
import io.tempo.internal.element.ElementServices;
import io.tempo.internal.element.LocalElements;
import io.tempo.internal.element.Runner;
import io.tempo.internal.job.Failure;
import io.tempo.internal.job.Outcome;
import io.tempo.internal.keyed.proxy.KeyedRef;
import io.tempo.internal.stored.StoredArray;
import io.tempo.internal.sync.Signal;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One node's share of a keyed array: its elements, and where the others are. A rollback replaces it by a new one. */
public final class KeyedArray implements CallHandler {
    /** What {@link #reportLoadAtNanos} holds while node 0 need not be told. */
    private static final long NOT_DUE = Long.MAX_VALUE;

    public final Id id;
    public final KeyedDefinition definition;
    public final LocalElements elements;

    /** The stepped array whose member has made this array, if one has. */
    final @Nullable Id owner;

    /** Fires when the array has ended on all nodes. */
    final Signal<Outcome> ending;

    /** Fires when the calls to this share will get no more replies: at the array's end, or at a rollback. */
    final Signal<Outcome> callsEnd = new Signal<>();

    /** Fires when this share takes no more calls. */
    final Signal<Boolean> halted = new Signal<>();

    /** Null unless the elements are stored. */
    final @Nullable StoredArray store;

    final CallGate gate = new CallGate();
    final long madeAtNanos;

    /** Fires when the job goes on without elements of this array, and is then replaced. */
    volatile Signal<Outcome> nextLoss = new Signal<>();

    private final KeyedServices services;
    private final NodeContext node;
    private final CallPackets packets;
    private final ElementServer server;
    private final @Nullable StoredElementServer storedServer;
    private final ForwardedCalls forwarded;
    private final AtomicBoolean isHeld = new AtomicBoolean();
    private final AtomicLong reportLoadAtNanos = new AtomicLong();
    private volatile KeyRanges ranges;
    private volatile boolean mayBeFull;

    @SuppressWarnings("NullAway") // The elements call this object only once a call is posted.
    KeyedArray(
            KeyedServices services,
            CallPackets packets,
            BurstingLanes bursting,
            Supplier<List<Id>> liveArrays,
            Id id,
            KeyedDefinition definition,
            @Nullable Id owner,
            KeyRanges ranges,
            Signal<Outcome> ending) {
        this.services = services;
        this.node = services.node();
        this.packets = packets;
        this.id = id;
        this.definition = definition;
        this.owner = owner;
        this.ranges = ranges;
        this.ending = ending;
        this.madeAtNanos = node.scheduler().nowNanos();
        this.server = new ElementServer(services, new KeyedRef<>(addressOf(id), definition.type()), definition);
        Long storeId = definition.storeId();
        this.store = storeId == null
                ? null
                : new StoredArray(
                        node, services.membership(), services.store(), storeId, id, definition.type(), liveArrays);
        this.storedServer = store == null ? null : new StoredElementServer(services, id, server, store);
        boolean measuresLoad =
                !node.isAlone() && node.settings().steps().balancePeriod().isPositive();
        this.elements = new LocalElements(
                new ElementServices(
                        id,
                        services.chares(),
                        services.directory(),
                        bursting,
                        this,
                        measuresLoad,
                        definition.idleNanos()),
                ranges.rangeOf(node.index()));
        this.forwarded = new ForwardedCalls(id, elements, services);
        services.replies().failCallsAt(callsEnd);
        beginMeasurement();
    }

    static ChareRef addressOf(Id array) {
        return new ChareRef(array, 0, ChareRef.OWN_CONTEXT, Membership.COORDINATOR);
    }

    KeyRanges ranges() {
        return ranges;
    }

    /** Returns the positions whose home is this node. */
    public KeyRanges.Range home() {
        return ranges.rangeOf(node.index());
    }

    /** Tells whether {@link #hold} is in force. */
    boolean isOnHold() {
        return isHeld.get();
    }

    public boolean isHalted() {
        return halted.hasFired();
    }

    /** Tells whether the node's unread bytes were at their limit when that was last checked. */
    boolean mayBeFull() {
        return mayBeFull;
    }

    void checkFullness() {
        mayBeFull = !services.flowControl().hasRoom(node.index(), 0);
    }

    /** Returns a key's position. It runs the program's locator. */
    public Key locate(Object key, byte[] bytes) {
        KeyedSpec.Locator<Object> locator = definition.locator();
        return locator == null ? Key.hashed(bytes) : new Key(bytes, locator.positionOf(key));
    }

    /** Sends a call to its key's home, without waiting. If that needs encoding, this encodes it, which can throw. */
    void post(Key key, Call call) {
        if (!gate.pass(call.isEncoded(), () -> route(key, call))) {
            post(key, call.encode(node.codec()));
        }
    }

    private boolean route(Key key, Call call) {
        int home = ranges.homeOf(key.position());
        if (home == node.index() || isHalted()) {
            return elements.post(key, call, node.index());
        }
        if (call.isEncoded()) {
            packets.send(home, id, key, call);
        }
        return call.isEncoded();
    }

    /**
     * Holds back this node's calls to the array, and begins no call to its elements. Until {@link #release}, this node
     * counts as running, since the calls that it holds are counted nowhere else.
     */
    public void hold() {
        boolean isFirst = isHeld.compareAndSet(false, true);
        if (isFirst) {
            services.chares().termination().countStart();
        }
        // A move that a loss has cut short may have left the array held and its gate open.
        gate.close();
        if (isFirst) {
            elements.setPaused(true);
        }
        if (isHalted()) {
            release();
        }
    }

    /** Gives the nodes other ranges. All nodes hold their calls, and none is on its way to a home. */
    void setRanges(KeyRanges changed) {
        ranges = changed;
        elements.rehome(changed.rangeOf(node.index()));
    }

    /** Undoes {@link #hold}, if that is in force. */
    public void release() {
        gate.open();
        if (isHeld.compareAndSet(true, false)) {
            elements.setPaused(false);
            services.chares().termination().countEnd();
        }
    }

    /** Drops this node's elements and calls. The running calls see the failure or, if it is null, are stopped. */
    public void halt(@Nullable Failure failure) {
        elements.halt(failure);
        halted.fire(true);
        release();
    }

    /** Halts here at once, so that this node's later calls are dropped, and has node 0 end the array everywhere. */
    void end(@Nullable Failure failure) {
        // Node 0 must hear of a failure before this node falls idle, or awaitAll could miss it.
        services.rpc().tellCoordinator(new KeyedMessages.EndWanted(id, failure));
        if (!isHalted()) {
            halt(failure);
        }
    }

    /** Fails the array because a move has broken off, and may have left it held. */
    void failMove(String reason) {
        TempoException problem = new TempoException("The elements of " + id + " cannot be moved: " + reason + ".");
        end(Failure.ofRuntime(node, addressOf(id), problem));
    }

    void beginMeasurement() {
        reportLoadAtNanos.set(node.deadlineAfter(node.settings().steps().balancePeriod()));
    }

    /** Tells whether node 0 has yet to hear, by way of this node, that the current measurement is due. */
    boolean takeBusyReport() {
        return reportLoadAtNanos.getAndSet(NOT_DUE) != NOT_DUE;
    }

    @Override
    public void onLoad(long nowNanos) {
        if (nowNanos >= reportLoadAtNanos.get() && takeBusyReport()) {
            services.rpc().tellParent(new KeyedMessages.Busy(id));
        }
    }

    @Override
    public void run(Runner runner, Call call) throws Exception {
        if (storedServer == null) {
            server.run(runner, call);
        } else {
            storedServer.run(runner, call);
        }
    }

    /** Returns who waits for a reply that this share still owes, apart from the deferred ones. */
    List<Caller> callers() {
        // A caller is listed as owed before its call leaves the lane, so in this order none is missed.
        List<Caller> callers = new ArrayList<>(elements.callers());
        if (storedServer != null) {
            callers.addAll(storedServer.owedCallers());
        }
        return callers;
    }

    @Override
    public void forward(int holder, Key key, Call call) {
        forwarded.increment();
        packets.send(holder, id, key, call);
    }

    @Override
    public void answer(Call.Query probe, Key key, boolean exists) {
        server.sendExistence(key, probe, exists);
    }

    @Override
    public void onFailure(ChareRef culprit, Throwable thrown) {
        if (thrown instanceof OutOfMemoryError) {
            node.headroom().awaitRoomToFail();
        }
        try {
            node.headroom().runWithRetries(() -> end(Failure.of(node, culprit, owner, thrown)));
        } catch (OutOfMemoryError e) {
            services.chares().aborter().onHeapFull();
        }
    }

    @Override
    public void onStopped() {
        end(null);
    }

    @Override
    public void onBacklog(int senderNode) {
        services.flowControl().check(elements, senderNode);
        services.flowControl().check(forwarded, senderNode);
        checkFullness();
    }
}
