package io.tempo.internal.spawn;

import static java.util.Objects.requireNonNull;

import io.tempo.ArraySpec;
import io.tempo.Body;
import io.tempo.Chare;
import io.tempo.Computation;
import io.tempo.LimitExceededException;
import io.tempo.internal.address.ChareRef;
import io.tempo.internal.address.CollectionRef;
import io.tempo.internal.address.Id;
import io.tempo.internal.address.Placement;
import io.tempo.internal.address.RankMap;
import io.tempo.internal.address.Ref;
import io.tempo.internal.base.NodeContext;
import io.tempo.internal.chare.ChareSet;
import io.tempo.internal.chare.LocalChare;
import io.tempo.internal.cluster.ControlMessage;
import io.tempo.internal.cluster.Network;
import io.tempo.internal.cluster.Rpc;
import io.tempo.internal.job.LostNodes;
import io.tempo.internal.job.TerminationDetector;
import io.tempo.internal.sync.Signal;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Creates chares and collections, here and on other nodes. */
public final class Spawner {
    private final NodeContext node;
    private final Network network;
    private final Rpc rpc;
    private final TerminationDetector termination;
    private final LostNodes lostNodes;
    private final ChareLauncher launcher;
    private final Results results;
    private final SpawnListener listener;
    private final AtomicLong counter = new AtomicLong();

    /** The creations that may have chosen their nodes, and are not sent yet. */
    private final Set<Signal<Boolean>> unsent = ConcurrentHashMap.newKeySet();

    /**
     * What the chares of one creation run.
     *
     * @param code a {@link Computation} if {@code hasResult}, and else a {@link Body}
     */
    public record Program(Object code, boolean hasResult) {}

    @SuppressWarnings("ArrayRecordComponent")
    private record Create(
            Ref ref, @Nullable Id owner, @Nullable Object note, byte[] code, boolean hasResult)
            implements ControlMessage {}

    public Spawner(
            NodeContext node,
            Network network,
            Rpc rpc,
            TerminationDetector termination,
            LostNodes lostNodes,
            ChareLauncher launcher,
            Results results,
            SpawnListener listener) {
        this.node = node;
        this.network = network;
        this.rpc = rpc;
        this.termination = termination;
        this.lostNodes = lostNodes;
        this.launcher = launcher;
        this.results = results;
        this.listener = listener;
        rpc.on(Create.class, this::onCreate);
    }

    /** Creates a chare that a thread of the host program drives. */
    public LocalChare createHosted(Id.Kind kind) {
        ChareRef ref = new ChareRef(nextId(kind, ""), 0, ChareRef.OWN_CONTEXT, node.index());
        return requireNonNull(launcher.register(ref, null).chare(0));
    }

    /** Creates a single chare on node {@code target}. {@code beforeStart} gets its address before it runs. */
    public Ref chare(LocalChare creator, int target, Program program, Consumer<Ref> beforeStart) {
        node.checkNode(target);
        if (target == node.index()) {
            return create(creator, new int[] {target}, () -> newAddressOn(target), program, beforeStart);
        }
        while (true) {
            // The removal of a node waits for the listed creations, so this wait for a removal must not be listed.
            lostNodes
                    .checkTakesChares(target)
                    .ifPresent(decided -> creator.await(decided, () -> "for node " + target + " to leave or stay"));
            Optional<Ref> created =
                    listedAsUnsent(() -> lostNodes.checkTakesChares(target).isPresent()
                            ? Optional.empty()
                            : Optional.of(create(
                                    creator, new int[] {target}, () -> newAddressOn(target), program, beforeStart)));
            if (created.isPresent()) {
                return created.get();
            }
        }
    }

    private <T> T listedAsUnsent(Supplier<T> creation) {
        Signal<Boolean> sent = new Signal<>();
        unsent.add(sent);
        try {
            return creation.get();
        } finally {
            unsent.remove(sent);
            sent.fire(true);
        }
    }

    /** Fires when the creations that are under way have been sent. Later ones avoid the nodes that are leaving now. */
    public Signal<List<Boolean>> creationsSent() {
        return Signal.all(List.copyOf(unsent));
    }

    /** Returns an address for a single chare, which no other has. */
    public ChareRef newAddressOn(int host) {
        return new ChareRef(nextId(Id.Kind.CHARE, ""), 0, ChareRef.OWN_CONTEXT, host);
    }

    /** Makes the chare of a fork on this node, for the caller to start. {@code note} is from the {@link SpawnListener}. */
    public ChareSet registerHere(@Nullable Id owner, @Nullable Object note) {
        return register(newAddressOn(node.index()), owner, note, true);
    }

    public Ref array(LocalChare creator, ArraySpec spec, Program program, Consumer<Ref> beforeStart) {
        return listedAsUnsent(() -> collection(
                creator, Id.Kind.ARRAY, spec.name(), lostNodes.avoid(placementOf(spec, node)), program, beforeStart));
    }

    public Ref group(LocalChare creator, Program program) {
        return listedAsUnsent(() -> collection(creator, Id.Kind.GROUP, "", lostNodes.oneOnEach(), program, ref -> {}));
    }

    private Ref collection(
            LocalChare creator,
            Id.Kind kind,
            String name,
            Placement placement,
            Program program,
            Consumer<Ref> beforeStart) {
        int[] hosts = new RankMap(placement).nodes();
        return create(creator, hosts, () -> CollectionRef.of(nextId(kind, name), placement), program, beforeStart);
    }

    /** Returns where the members go if no node is lost, or throws if there are too many. */
    public static Placement placementOf(ArraySpec array, NodeContext node) {
        if (array.size() > node.settings().maxArraySize()) {
            throw new LimitExceededException("An array of " + array.size() + " members is more than the "
                    + node.settings().maxArraySize()
                    + " that tempo.limits.array-size allows. A member takes about 2 KB of heap.");
        }
        return (Placement) array.placement(node.count());
    }

    private Id nextId(Id.Kind kind, String name) {
        return new Id(node.job(), node.index(), counter.getAndIncrement(), kind, name);
    }

    private Ref create(
            LocalChare creator, int[] hosts, Supplier<Ref> address, Program program, Consumer<Ref> beforeStart) {
        requireNonNull(program.code, "body");
        Id owner = creator.set.owner;
        Object note = listener.beforeCreation(creator);
        if (hosts.length == 1 && hosts[0] == node.index()) {
            Ref ref = address.get();
            beforeStart.accept(ref);
            trace(creator, ref);
            start(register(ref, owner, note, program.hasResult), program);
            return ref;
        }
        boolean hasLocalChares = Arrays.stream(hosts).anyMatch(host -> host == node.index());
        network.awaitRoom(creator, hosts);
        byte[] code = node.codec().encode(program.code);
        Ref ref;
        ChareSet local;
        // Creations must reach each node in counter order, and the local members must exist before the remote ones can
        // send to them.
        synchronized (this) {
            ref = address.get();
            beforeStart.accept(ref);
            trace(creator, ref);
            local = hasLocalChares ? register(ref, owner, note, program.hasResult) : null;
            termination.countCreationsSent(hosts);
            rpc.tellOthers(hosts, new Create(ref, owner, note, code, program.hasResult));
        }
        creator.set.services.totals().countCode(code.length, hosts.length - (hasLocalChares ? 1 : 0));
        listener.afterRemoteCreation(creator, ref);
        if (local != null) {
            start(local, program);
        }
        return ref;
    }

    private void trace(LocalChare creator, Ref created) {
        if (node.recorder() != null) {
            node.recorder().spawned(creator.ref, created);
        }
    }

    private ChareSet register(Ref ref, @Nullable Id owner, @Nullable Object note, boolean hasResult) {
        ChareSet set = launcher.register(ref, owner);
        if (hasResult && ref instanceof ChareRef) {
            set.markFork();
        }
        listener.beforeStart(set, note);
        return set;
    }

    private void onCreate(Create create) {
        ChareSet set = register(create.ref, create.owner, create.note, create.hasResult);
        termination.countCreationReceived(create.ref.id().creator());
        // Decoding runs the program's class initialisers, which may block, and the link's thread must not.
        node.scheduler()
                .newStrand("starter of " + create.ref, () -> start(set, decode(create)))
                .start();
    }

    /** Decodes the chares' code. If that fails, it returns a body that throws the error, so that the chares fail. */
    private Program decode(Create create) {
        try {
            return new Program(requireNonNull(node.codec().decode(create.code)), create.hasResult);
        } catch (RuntimeException | Error unreadable) {
            Body<Chare> failing = self -> {
                throw unreadable;
            };
            return new Program(failing, false);
        }
    }

    @SuppressWarnings("unchecked") // Only a collection's code takes a Member, and only a collection gives it one.
    private void start(ChareSet set, Program program) {
        Body<Chare> body = program.hasResult
                ? self -> results.report(set, (ChareRef) self.proxy(), ((Computation<Chare, ?>) program.code).run(self))
                : (Body<Chare>) program.code;
        launcher.start(set, chare -> body);
    }
}
