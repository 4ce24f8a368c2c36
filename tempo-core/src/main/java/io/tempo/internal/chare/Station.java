package io.tempo.internal.chare;

import static java.util.Objects.requireNonNull;

import io.tempo.internal.address.CollectionRef;
import io.tempo.internal.address.Id;
import io.tempo.internal.checkpoint.MemberCodec;
import io.tempo.internal.checkpoint.Part;
import io.tempo.internal.checkpoint.SavedMember;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** What one node keeps of a stepped array, whether or not it holds members. {@link Rounds} runs the errands here. */
final class Station {
    private static final long DEPUTY_POLL_NANOS = 100_000;

    final Gate gate;
    final Echoes echoes = new Echoes();
    final Outsiders outsiders = new Outsiders();
    final Parcels parcels = new Parcels();

    /** The end of the array, which is also that of each member. All that they sent has arrived by then. */
    final Signal<Outcome> ending = new Signal<>();

    private final Node node;
    private final Id id;

    /** The members of the next stint, by index. */
    private final Map<Integer, SavedMember> waiting = new ConcurrentHashMap<>();

    private volatile @Nullable Brief brief;
    private volatile @Nullable Stint stint;
    private volatile boolean isRollingBack;

    /** @param everySteps zero for no checkpoints by the count of steps */
    record Brief(Recipe<@Nullable Object, @Nullable Object> recipe, boolean hasResult, long everySteps) {
        boolean isCheckpointDue(long step) {
            return everySteps > 0 && step % everySteps == 0;
        }
    }

    Station(Node node, Id id) {
        this.node = node;
        this.id = id;
        this.gate = new Gate(
                (step, isFromSteps) -> node.peers.tell(0, new Outsiders.Heard(id, node.index, step, isFromSteps)));
    }

    @Nullable
    Stint stint() {
        return stint;
    }

    boolean isRollingBack() {
        return isRollingBack;
    }

    void take(Brief given) {
        brief = given;
    }

    /** Takes the brief unless it has it, as node 0 does, and returns this node's cores. */
    int take(byte[] encodedBrief) {
        if (brief == null) {
            brief = (Brief) requireNonNull(node.codec.decode(encodedBrief));
        }
        return node.scheduler.parallelism();
    }

    private int[] membersHere(CollectionRef where) {
        int rank = where.roster().rankOfNode(node.index);
        return rank < 0 ? new int[0] : where.roster().members(rank);
    }

    MemberCodec codec() {
        return new MemberCodec(node.job, node.classLoader, node.stepping.maxNestingDepth);
    }

    void shut(Porter porter) {
        gate.shut();
        porter.awaitDrain();
    }

    /** Returns one part, or none if no member is here. */
    List<Part.Written> save(String draft, Porter porter) throws IOException {
        Stint paused = stint;
        if (paused == null) {
            return List.of();
        }
        if (!Files.isDirectory(Path.of(draft))) {
            throw new IOException("there is no " + draft + ". All nodes must share that folder");
        }
        return List.of(Part.write(
                Path.of(draft),
                membersHere(requireNonNull(paused.branch.collection)),
                paused::capture,
                codec(),
                porter));
    }

    void load(String checkpoint, List<Part> parts, CollectionRef where, Porter porter) throws IOException {
        int[] members = membersHere(where);
        if (members.length > 0 && !Files.isDirectory(Path.of(checkpoint))) {
            throw new IOException("there is no " + checkpoint + ". All nodes must share that folder");
        }
        waiting.clear();
        MemberCodec codec = codec();
        for (Part part : parts) {
            part.read(Path.of(checkpoint), members, codec, porter, waiting);
        }
    }

    /** Waits until no other array's gate here holds letters: a member that moved would overtake its own. */
    void awaitOtherGates(Porter porter) {
        for (Station other : node.stepping.stations()) {
            if (!other.id.equals(id) && other.gate.holdsLetters()) {
                porter.await(other.gate.opening(), () -> "for " + other.id + " to be saved or moved");
            }
        }
    }

    /** Throws if a member that would leave cannot be copied. */
    void rehearse(CollectionRef where) throws IOException {
        Stint paused = stint;
        if (paused == null) {
            return;
        }
        int[] members = membersHere(requireNonNull(paused.branch.collection));
        MemberCodec codec = codec();
        for (int slot = 0; slot < members.length; slot++) {
            if (where.at(members[slot]).node() != node.index) {
                codec.write(paused.capture(slot), OutputStream.nullOutputStream());
            }
        }
    }

    /** Ends the stint, and sends each member that leaves to its new node. */
    void ship(CollectionRef where, Porter porter) throws IOException {
        Stint paused = stint;
        if (paused == null) {
            return;
        }
        int[] members = membersHere(requireNonNull(paused.branch.collection));
        MemberCodec codec = codec();
        for (int slot = 0; slot < members.length; slot++) {
            int target = where.at(members[slot]).node();
            if (target == node.index) {
                waiting.put(members[slot], paused.capture(slot));
            } else {
                codec.write(paused.capture(slot), Parcels.to(target, id, members[slot], porter));
            }
        }
        retire(List.of(paused.branch), porter);
    }

    /** Begins a stint, in a pause. */
    void settle(CollectionRef where, long step) throws IOException {
        Map<Integer, InputStream> arrived = parcels.takeAll();
        if (!arrived.isEmpty()) {
            MemberCodec codec = codec();
            for (Map.Entry<Integer, InputStream> member : arrived.entrySet()) {
                waiting.put(member.getKey(), codec.read(member.getValue()));
            }
        }
        if (isRollingBack) {
            gate.rewindTo(step);
            echoes.expect(gate.awaitedMarks());
            isRollingBack = false;
        }
        if (where.roster().rankOfNode(node.index) >= 0) {
            stint = Stint.begin(node.spawner.register(where, id), requireNonNull(brief), step, waiting);
        }
    }

    /** Stops the members and all that they have created, since those steps will be taken again. */
    void rollBack(Porter porter) {
        gate.shut();
        // This comes first: whoever registers a branch looks at it afterwards.
        isRollingBack = true;
        waiting.clear();
        parcels.clear();
        retire(
                node.directory.branches().stream()
                        .filter(branch -> id.equals(branch.owner))
                        .sorted(Comparator.comparingInt((Branch branch) -> branch.id.creator())
                                .thenComparingLong(branch -> branch.id.counter()))
                        .toList(),
                porter);
    }

    /** Returns once nothing that these branches sent or could still send is under way. */
    private void retire(List<Branch> branches, Porter porter) {
        stint = null;
        branches.forEach(Branch::stop);
        for (Branch branch : branches) {
            branch.forEachLive(cell -> porter.await(cell.ending, () -> "for the end of " + cell.ref));
            Venue venue = branch.venueIfAny();
            while (venue != null && !venue.busyDeputies().isEmpty()) {
                porter.pause(
                        () -> "for the collectives of " + branch.id, node.scheduler.nowNanos() + DEPUTY_POLL_NANOS);
            }
            node.directory.forget(branch);
        }
        porter.awaitDrain();
    }

    /** Stops the members unless they have ended, and returns how they did. */
    Outcome conclude(Porter porter) {
        Stint last = stint;
        Outcome outcome = Outcome.CLEAN;
        if (last != null) {
            if (!last.branch.ending.hasFired()) {
                last.branch.stop();
            }
            outcome = porter.await(last.branch.ending, () -> "for the end of " + id);
        }
        porter.awaitDrain();
        return outcome;
    }

    void end(CollectionRef where, Outcome outcome) {
        stint = null;
        brief = null;
        waiting.clear();
        parcels.clear();
        isRollingBack = false;
        gate.openForGood(where);
        ending.fire(outcome);
    }
}
