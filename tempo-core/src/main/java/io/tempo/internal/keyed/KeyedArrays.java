package io.tempo.internal.keyed;

import static java.util.Objects.requireNonNull;

import io.tempo.Computation;
import io.tempo.Element;
import io.tempo.Keyed;
import io.tempo.KeyedSpec;
import io.tempo.TempoException;
import io.tempo.internal.actor.EntryProxy;
import io.tempo.internal.address.Id;
import io.tempo.internal.address.Key;
import io.tempo.internal.address.KeyRanges;
import io.tempo.internal.base.NodeContext;
import io.tempo.internal.chare.LocalChare;
import io.tempo.internal.cluster.Membership;
import io.tempo.internal.cluster.Request;
import io.tempo.internal.codec.KeyCodec;
import io.tempo.internal.context.KeyedCreator;
import io.tempo.internal.element.BurstingLanes;
import io.tempo.internal.element.Call;
import io.tempo.internal.job.Failure;
import io.tempo.internal.job.JobState;
import io.tempo.internal.job.Outcome;
import io.tempo.internal.job.Workload;
import io.tempo.internal.keyed.proxy.KeyedRef;
import io.tempo.internal.link.Oversized;
import io.tempo.internal.sync.Mutex;
import io.tempo.internal.sync.Signal;
import io.tempo.internal.task.ErrorText;
import io.tempo.internal.task.NodeLostException;
import io.tempo.internal.task.NodeTask;
import io.tempo.spi.Wait;
import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The keyed arrays that this node knows. Every node knows every array before the program gets its address. */
public final class KeyedArrays implements KeyedCreator, Workload {
    /** Set in the counter of every array, and never reached by the counter of any other creation. */
    private static final long KEYED_BIT = 1L << 62;

    public final KeyedServices services;
    public final StoredArrayRules storedRules;
    private final NodeContext node;
    private final CallPackets packets;
    private final BurstingLanes bursting;
    private final Map<Id, KeyedArray> live = new ConcurrentHashMap<>();

    /** The chares that wait for node 0 to make an array. That waits in turn for any move or change of nodes. */
    private final Set<LocalChare> creators = ConcurrentHashMap.newKeySet();

    /** An entry stays after its array's end, for later joins. */
    private final Map<Id, Signal<Outcome>> endings = new ConcurrentHashMap<>();

    /** On node 0, how many arrays of each name the job has made. Guarded by this. */
    private final Map<String, Integer> madeByName = new HashMap<>();

    /** Counts the times that a rollback has replaced the arrays. Guarded by this. */
    private int resets;

    /** On node 0, it is held while an array is made, and while the arrays are saved, restored or fitted to other nodes. */
    final Mutex mutex = new Mutex();

    /** Asks node 0 to make an array. It does so between two changes of the nodes, so that no node misses the array. */
    @SuppressWarnings("ArrayRecordComponent")
    private record Create(
            String name, byte[] definition, @Nullable Id owner, boolean isHashed, boolean isStored)
            implements Request<Made> {
        @Override
        public Made answerOfLostNode() {
            return new Made(null, "node 0 is lost");
        }
    }

    /** @param id null if the array was not made */
    private record Made(@Nullable Id id, String problem) {}

    @SuppressWarnings("NullAway") // Nothing arrives before the network starts.
    public KeyedArrays(KeyedServices services) {
        this.services = services;
        this.node = services.node();
        this.storedRules = new StoredArrayRules(node, this::all);
        this.bursting = new BurstingLanes(node);
        this.packets = new CallPackets(services, new CallPackets.Receiver() {
            @Override
            public void onCall(Id array, Key key, Call call, int senderNode) {
                KeyedArray known = find(array);
                if (known != null) {
                    known.elements.post(key, call, senderNode);
                }
            }

            @Override
            public void onOversized(Id array, Oversized packet) {
                ifLive(
                        array,
                        known -> known.end(
                                Failure.of(node, KeyedArray.addressOf(known.id), known.owner, packet.toException())));
            }
        });
        services.rpc().onRequest(Create.class, this::onCreate);
        services.tasks().add(this);
        JobState job = services.chares().job();
        job.addWorkload(this);
        job.aborted.subscribe(
                ignored -> live.values().forEach(array -> array.halt(job.isStopped() ? null : job.failure())));
    }

    /** Returns null if the array has ended. */
    public @Nullable KeyedArray find(Id array) {
        return live.get(array);
    }

    void ifLive(Id array, Consumer<KeyedArray> action) {
        KeyedArray known = find(array);
        if (known != null) {
            action.accept(known);
        }
    }

    /** Returns the arrays that have not ended, in the same order on every node. */
    public List<KeyedArray> all() {
        return live.values().stream()
                .sorted(Comparator.comparingLong(array -> array.id.counter()))
                .toList();
    }

    private List<Id> runningIds() {
        return all().stream()
                .filter(array -> !array.isHalted())
                .map(array -> array.id)
                .toList();
    }

    /** Fires at an array's end. One that this job does not know has ended. */
    Signal<Outcome> ending(Id array) {
        Signal<Outcome> known = endings.get(array);
        return known != null ? known : Signal.fired(Outcome.CLEAN);
    }

    /** Returns the signal after which a call that is sent to the array now gets no reply. */
    Signal<Outcome> callsEnd(Id id, @Nullable KeyedArray array) {
        return array != null ? array.callsEnd : ending(id);
    }

    /** The id depends only on the name and on how many arrays had it before, so it is the same in every run of a program. */
    private synchronized Id newId(String name) {
        int number = madeByName.merge(name, 1, Integer::sum);
        long hash = Key.hashed(KeyCodec.encode(List.of(name, number))).position();
        return new Id(node.job(), Membership.COORDINATOR, hash >>> 2 | KEYED_BIT, Id.Kind.KEYED, name);
    }

    public synchronized Map<String, Integer> madeByName() {
        return new TreeMap<>(madeByName);
    }

    public synchronized void setMadeByName(Map<String, Integer> counts) {
        resets++;
        madeByName.clear();
        madeByName.putAll(counts);
    }

    /** Makes an array, and blocks until every node knows it. */
    @Override
    @SuppressWarnings("unchecked") // The locator and the factory get only keys that came through this array's address.
    public <K, I> Keyed<K, I> create(
            LocalChare creator, Class<I> type, KeyedSpec<K> spec, Computation<Element<K, I>, ? extends I> factory) {
        EntryMethods.of(EntryProxy.checkInterface(type));
        KeyedDefinition definition = new KeyedDefinition(
                spec.name(), type, (KeyedSpec.Locator<Object>) spec.locator(), withOptions(creator, spec, (Computation<
                                Element<?, ?>, ?>)
                        (Computation<?, ?>) requireNonNull(factory, "factory")));
        Id owner = creator.set.owner;
        Made made;
        if (node.isAlone()) {
            made = addAlone(definition, owner);
        } else {
            byte[] encoded = node.codec().encode(definition);
            services.chares()
                    .totals()
                    .countCode(encoded.length, services.membership().active().length - 1);
            made = awaitCreation(
                    creator, new Create(spec.name(), encoded, owner, spec.locator() == null, spec.isStored()));
            creator.checkPeers();
        }
        if (made.id == null) {
            throw new TempoException("The keyed array " + spec.name() + " cannot be made: " + made.problem + ".");
        }
        return new KeyedRef<>(KeyedArray.addressOf(made.id), type);
    }

    /** For a stored array it connects to the store, so that a mistake in the settings shows here and not in a void call. */
    private Computation<Element<?, ?>, ?> withOptions(
            LocalChare creator, KeyedSpec<?> spec, Computation<Element<?, ?>, ?> factory) {
        Duration idle = spec.idleTimeout();
        if (!spec.isStored() && idle == null) {
            return factory;
        }
        Long storeId = spec.isStored()
                ? creator.await(services.store().id(), Wait.in("keyed", () -> "for the store of " + spec.name()))
                        .orThrow("The keyed array " + spec.name() + " cannot be made")
                : null;
        return new KeyedDefinition.FactoryWithOptions(
                factory, storeId, idle == null ? 0 : TimeUnit.NANOSECONDS.convert(idle));
    }

    private Made addAlone(KeyedDefinition definition, @Nullable Id owner) {
        KeyRanges ranges = KeyRanges.even(services.membership().up(), definition.locator() == null);
        // Of two stored arrays with one name that are made at the same moment, the second must find the first.
        synchronized (storedRules) {
            Optional<String> obstacle = storedRules.obstacleTo(definition.name(), definition.isStored());
            return obstacle.isPresent()
                    ? new Made(null, obstacle.get())
                    : new Made(add(newId(definition.name()), definition, owner, ranges, false).id, "");
        }
    }

    private synchronized int resets() {
        return resets;
    }

    private Signal<Made> onCreate(Create request) {
        Signal<Made> made = new Signal<>();
        int resetsBefore = resets();
        mutex.acquire().subscribe(release -> {
            made.subscribe(done -> release.run());
            Optional<String> obstacle = resets() == resetsBefore
                    ? storedRules.obstacleTo(request.name, request.isStored)
                    : Optional.of("the phases have gone back to a checkpoint meanwhile");
            if (obstacle.isEmpty()) {
                addOnAllNodes(newId(request.name), request, made);
            } else {
                made.fire(new Made(null, obstacle.get()));
            }
        });
        return made;
    }

    private void addOnAllNodes(Id id, Create request, Signal<Made> made) {
        KeyRanges ranges = KeyRanges.even(services.membership().up(), request.isHashed);
        NodeTask<KeyedArrays, Boolean> add = (arrays, task) -> {
            arrays.add(id, request.definition, request.owner, ranges);
            return true;
        };
        services.tasks()
                .begin(services.membership().active(), KeyedArrays.class, add, Boolean::logicalAnd)
                .subscribe(result -> {
                    try {
                        result.get();
                        made.fire(new Made(id, ""));
                    } catch (IOException | NodeLostException e) {
                        boolean isLoss = e instanceof NodeLostException;
                        if (isLoss
                                && node.settings().membership().continuesAfterLoss()
                                && !services.chares().job().aborted.hasFired()) {
                            addOnAllNodes(id, request, made);
                        } else {
                            services.rpc().tellCoordinator(new KeyedMessages.EndWanted(id, null));
                            made.fire(new Made(null, isLoss ? "a node was lost meanwhile" : ErrorText.describe(e)));
                        }
                    }
                });
    }

    void add(Id id, byte[] definition, @Nullable Id owner, KeyRanges ranges) {
        add(id, (KeyedDefinition) requireNonNull(node.codec().decode(definition)), owner, ranges, false);
    }

    /** Returns how the arrays that have failed ended. */
    Map<Id, Outcome> failures() {
        Map<Id, Outcome> failed = new HashMap<>();
        endings.forEach((id, ending) -> {
            Outcome outcome = ending.value();
            if (outcome != null && outcome.failure() != null) {
                failed.put(id, outcome);
            }
        });
        return failed;
    }

    /** On a node that joins, notes an array that has ended. It halts this node's share, if there is one. */
    void addEnded(Id id, Outcome outcome) {
        ifLive(id, array -> {
            array.halt(outcome.failure());
            onEnded(array, outcome);
        });
        endings.putIfAbsent(id, Signal.fired(outcome));
    }

    /**
     * Adds this node's share of an array, with no elements. If the array is here already, the new share replaces the old,
     * and the calls that wait for the old one's replies throw.
     *
     * @param isHeld whether it starts as after {@link KeyedArray#hold}
     */
    public KeyedArray add(Id id, KeyedDefinition definition, @Nullable Id owner, KeyRanges ranges, boolean isHeld) {
        Signal<Outcome> ending =
                endings.compute(id, (unused, known) -> known == null || known.hasFired() ? new Signal<>() : known);
        KeyedArray array =
                new KeyedArray(services, packets, bursting, this::runningIds, id, definition, owner, ranges, ending);
        if (isHeld) {
            array.hold();
        }
        KeyedArray replaced = live.put(id, array);
        if (replaced != null) {
            replaced.halt(null);
            replaced.callsEnd.fire(Outcome.CLEAN);
        }
        // Closing and a loss each change the state and then list the arrays. So either they find this one, or these
        // checks
        // find the change.
        if (services.chares().job().aborted.hasFired()) {
            array.halt(null);
        }
        if (Arrays.stream(ranges.nodes()).anyMatch(services.membership()::isLost)) {
            throw new NodeLostException();
        }
        return array;
    }

    /** Forgets an array that has halted on all nodes, and tells those who wait for it here. */
    public void onEnded(KeyedArray array, Outcome outcome) {
        // The signals come first, so that whoever no longer finds the array finds its outcome.
        array.ending.fire(outcome);
        array.callsEnd.fire(outcome);
        if (array.elements.ending().hasFired()) {
            live.remove(array.id, array);
        } else {
            // A call that has outlasted its array's failure must still be stopped when the job closes.
            array.elements.ending().subscribe(drained -> live.remove(array.id, array));
        }
    }

    private Made awaitCreation(LocalChare creator, Create request) {
        creators.add(creator);
        try {
            return creator.await(
                    services.rpc().askCoordinator(request),
                    Wait.in("keyed", () -> "for the nodes to make " + request.name()));
        } finally {
            creators.remove(creator);
        }
    }

    @Override
    public long stampIfStill(Id owner) {
        if (creators.stream().anyMatch(creator -> owner.equals(creator.set.owner))) {
            return ACTIVE;
        }
        return Workload.sum(live.values().stream()
                .filter(array -> owner.equals(array.owner))
                .mapToLong(array -> array.isOnHold() ? ACTIVE : array.elements.stampIfStill()));
    }

    @Override
    public long stampIfStill() {
        return Workload.sum(live.values().stream().mapToLong(array -> array.elements.stampIfStill()));
    }

    @Override
    public List<Running> running() {
        return all().stream()
                .flatMap(array -> array.elements.running().stream())
                .toList();
    }

    @Override
    public List<String> unfinished() {
        return all().stream()
                .filter(array -> !array.isHalted() && array.elements.hasUnfinishedCalls())
                .map(array -> "the elements of " + array.id)
                .toList();
    }

    @Override
    public void stop() {
        live.values().forEach(array -> array.halt(null));
    }
}
