package io.tempo.internal.chare;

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
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Creates chares and collections, here and on other nodes. */
final class Spawner {
    private final Node node;
    private final AtomicLong counter = new AtomicLong();

    /**
     * What the chares of one creation run.
     *
     * @param code a {@link Computation} if {@code hasResult}, and else a {@link Body}
     */
    record Program(Object code, boolean hasResult) {}

    Spawner(Node node) {
        this.node = node;
    }

    /** Creates a chare that a thread of the host program drives. */
    LocalChare host(Id.Kind kind) {
        ChareRef ref = new ChareRef(nextId(kind, ""), 0, ChareRef.OWN_CONTEXT, node.index);
        ChareSet set = new ChareSet(node, ref, null);
        LocalChare chare = requireNonNull(set.chare(0));
        node.directory.add(set);
        return chare;
    }

    /** {@code beforeStart} sees the address before any chare runs. */
    Ref chare(LocalChare creator, int target, Program program, Consumer<Ref> beforeStart) {
        node.checkNode(target);
        Supplier<Ref> address = () -> new ChareRef(nextId(Id.Kind.CHARE, ""), 0, ChareRef.OWN_CONTEXT, target);
        return create(creator, new int[] {target}, address, program, beforeStart);
    }

    Ref collection(LocalChare creator, Id.Kind kind, ArraySpec spec, Program program, Consumer<Ref> beforeStart) {
        Placement placement =
                kind == Id.Kind.ARRAY ? node.losses.avoid(placementOf(spec)) : (Placement) spec.placement(node.count);
        int[] hosts = new RankMap(placement).nodes();
        return create(
                creator, hosts, () -> CollectionRef.of(nextId(kind, spec.name()), placement), program, beforeStart);
    }

    Placement placementOf(ArraySpec array) {
        if (array.size() > node.maxArraySize) {
            throw new LimitExceededException("An array of " + array.size() + " members is more than the "
                    + node.maxArraySize + " that tempo.limits.array-size allows. A member takes about 2 KB of heap.");
        }
        return (Placement) array.placement(node.count);
    }

    private Id nextId(Id.Kind kind, String name) {
        return new Id(node.job, node.index, counter.getAndIncrement(), kind, name);
    }

    private Ref create(
            LocalChare creator, int[] hosts, Supplier<Ref> address, Program program, Consumer<Ref> beforeStart) {
        requireNonNull(program.code, "body");
        Id owner = creator.set.owner;
        Origin origin = owner != null && node.stepping.savesCheckpoints()
                ? node.stepping.participant(owner).originOfNextChild(creator.ref)
                : null;
        if (hosts.length == 1 && hosts[0] == node.index) {
            Ref ref = address.get();
            beforeStart.accept(ref);
            start(register(ref, owner, origin), program);
            return ref;
        }
        boolean isHost = false;
        for (int host : hosts) {
            if (host == node.index) {
                isHost = true;
            } else {
                node.losses.checkNotLost(host);
                node.peers.awaitRoom(creator, host);
            }
        }
        byte[] code = node.codec.encode(program.code);
        Ref ref;
        ChareSet local;
        // Creations must reach each node in counter order, and the local members must exist before the others send.
        synchronized (this) {
            ref = address.get();
            beforeStart.accept(ref);
            local = isHost ? register(ref, owner, origin) : null;
            node.census.countCreationsSent(hosts);
            node.peers.tellOthers(hosts, new Create(ref, owner, origin, code, program.hasResult));
        }
        if (node.stepping.savesCheckpoints() && !creator.set.isUndoneByRollback()) {
            node.losses.insure(ref);
        }
        if (local != null) {
            start(local, program);
        }
        return ref;
    }

    ChareSet register(Ref ref, @Nullable Id owner, @Nullable Origin origin) {
        ChareSet set = new ChareSet(node, ref, owner);
        if (owner != null && origin != null) {
            node.stepping.participant(owner).origins.add(set, origin);
        }
        node.directory.add(set);
        if (owner != null && node.stepping.participant(owner).isRollingBack()) {
            set.stop();
        }
        return set;
    }

    @SuppressWarnings("ArrayRecordComponent")
    private record Create(
            Ref ref, @Nullable Id owner, @Nullable Origin origin, byte[] code, boolean hasResult)
            implements ControlMessage {
        @Override
        public void applyOn(Node node) {
            ChareSet set = node.spawner.register(ref, owner, origin);
            node.census.countCreationReceived(ref.id().creator());
            // Decoding runs the program's class initialisers, which the link's thread cannot wait for.
            node.scheduler
                    .newStrand("starter of " + ref, () -> node.spawner.start(set, decode(node)))
                    .start();
        }

        private Program decode(Node node) {
            try {
                return new Program(requireNonNull(node.codec.decode(code)), hasResult);
            } catch (RuntimeException | Error unreadable) {
                Body<Chare> failing = self -> {
                    throw unreadable;
                };
                return new Program(failing, false);
            }
        }
    }

    @SuppressWarnings("unchecked") // Only a collection's code takes a Member, and only a collection gives it one.
    private void start(ChareSet set, Program program) {
        Body<Chare> body = program.hasResult
                ? self -> node.results.report(
                        ((ChareContext) self).chare, ((Computation<Chare, ?>) program.code).run(self))
                : (Body<Chare>) program.code;
        if (set.collection == null) {
            set.forEachLive(chare -> chare.start(body, new ChareContext(chare, chare.ref)));
        } else {
            Rendezvous first = new Team(set, set.collection).firstRendezvous();
            set.forEachLive(chare -> chare.start(body, new MemberContext(chare, chare.ref.index(), first)));
        }
    }
}
