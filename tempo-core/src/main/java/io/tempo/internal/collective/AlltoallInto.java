package io.tempo.internal.collective;

import static java.util.Objects.requireNonNull;

import io.tempo.CollectiveMismatchException;
import io.tempo.Slice;
import io.tempo.internal.bulk.Arguments;
import io.tempo.internal.bulk.Region;
import io.tempo.internal.codec.value.PrimitiveArray;
import io.tempo.internal.collective.alltoall.NodeAlltoall;
import io.tempo.internal.collective.base.ArrayBlocks;
import io.tempo.internal.collective.base.ArraySteps;
import io.tempo.internal.collective.base.Call;
import io.tempo.internal.collective.base.LocalRank;
import io.tempo.internal.collective.base.Port;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One member's call of {@code alltoallInto}. All slices from one node to another travel as one message, straight from
 * and into the members' arrays. The message also lists the slices' lengths, which the receiving node checks.
 */
public final class AlltoallInto extends Collective<@Nullable Void> {
    private static final String KIND = "alltoallInto";

    private final Region[] from;
    private final Region[] into;

    private AlltoallInto(LocalRank localRank, Region[] from, Region[] into) {
        super(
                localRank,
                Call.described(
                        KIND,
                        "slices of ".concat(commonKind(from, into).arrayClass().getTypeName())));
        this.from = from;
        this.into = into;
        // The elements may arrive before those that they replace have left.
        if (Region.mayOverlap(from, into)) {
            Arrays.setAll(from, member -> Region.ofArray(from[member].copy()));
        }
    }

    public static <A> AlltoallInto of(LocalRank localRank, List<Slice<A>> from, List<Slice<A>> into) {
        return new AlltoallInto(localRank, regionsOf(localRank, from), regionsOf(localRank, into));
    }

    private static Region[] regionsOf(LocalRank localRank, List<? extends Slice<?>> slices) {
        @Nullable Object[] checked = localRank.checkOnePerMember(KIND, slices);
        Region[] regions = new Region[checked.length];
        for (int member = 0; member < regions.length; member++) {
            regions[member] = Arguments.regionOf((Slice<?>) requireNonNull(checked[member], "slice"));
        }
        return regions;
    }

    private static PrimitiveArray commonKind(Region[] from, Region[] into) {
        PrimitiveArray kind = from[0].shape().kind();
        for (int member = 0; member < from.length; member++) {
            if (from[member].shape().kind() != kind || into[member].shape().kind() != kind) {
                throw new IllegalArgumentException(KIND + " takes slices of one type of array.");
            }
        }
        return kind;
    }

    @Override
    public boolean lendsArray() {
        return true;
    }

    @Override
    public @Nullable Object run(List<Collective<?>> local, Port port) {
        AlltoallInto[] parts = local.toArray(new AlltoallInto[0]);
        int ranks = port.ranks();
        NodeAlltoall nodes = NodeAlltoall.of(port, localRank.algorithms().alltoall(ranks));
        Region[] incoming = new Region[ranks];
        for (int distance = 1; distance < ranks; distance++) {
            int rank = (port.rank() - distance + ranks) % ranks;
            incoming[rank] = targetsFor(parts, rank);
            nodes.post(rank, incoming[rank]);
        }
        for (int distance = 1; distance < ranks; distance++) {
            send(parts, nodes, (port.rank() + distance) % ranks);
        }
        copyWithinNode(parts, port);
        ArraySteps arrays = new ArraySteps(port, localRank.codec().arrays());
        for (int distance = 1; distance < ranks; distance++) {
            int rank = (port.rank() - distance + ranks) % ranks;
            Port.Received received = nodes.receive(rank);
            ByteBuffer lengths = ByteBuffer.wrap(received.parts()[0]);
            for (int sender : localRank.rankMap().members(rank)) {
                for (int slot = 0; slot < parts.length; slot++) {
                    checkLength(sender, lengths.getInt(), localRank.member(slot), parts[slot].into[sender]);
                }
            }
            arrays.place(received, incoming[rank]);
        }
        return null;
    }

    /** A message has the slices in the order of their senders, and those of one sender in that of their receivers. */
    private Region targetsFor(AlltoallInto[] parts, int rank) {
        List<Region> targets = new ArrayList<>();
        for (int sender : localRank.rankMap().members(rank)) {
            for (AlltoallInto receiver : parts) {
                targets.add(receiver.into[sender]);
            }
        }
        return Region.joined(targets);
    }

    @SuppressWarnings("ByteBufferBackingArray")
    private void send(AlltoallInto[] parts, NodeAlltoall nodes, int rank) {
        int[] receivers = localRank.rankMap().members(rank);
        List<Region> slices = new ArrayList<>();
        ByteBuffer lengths = ByteBuffer.allocate(Integer.BYTES * parts.length * receivers.length);
        for (AlltoallInto sender : parts) {
            for (int receiver : receivers) {
                slices.add(sender.from[receiver]);
                lengths.putInt(sender.from[receiver].length());
            }
        }
        nodes.sendArray(rank, Region.joined(slices), lengths.array());
    }

    private void copyWithinNode(AlltoallInto[] parts, Port port) {
        long elements = 0;
        for (int sender = 0; sender < parts.length; sender++) {
            for (int receiver = 0; receiver < parts.length; receiver++) {
                int length = parts[sender].from[localRank.member(receiver)].length();
                checkLength(
                        localRank.member(sender),
                        length,
                        localRank.member(receiver),
                        parts[receiver].into[localRank.member(sender)]);
                elements += length;
            }
        }
        ArrayBlocks.forEachMember(port, parts.length, elements, receiver -> {
            for (int sender = 0; sender < parts.length; sender++) {
                parts[sender].from[localRank.member(receiver)].copyTo(parts[receiver].into[localRank.member(sender)]);
            }
        });
    }

    private static void checkLength(int sender, int length, int receiver, Region target) {
        if (length != target.length()) {
            throw new CollectiveMismatchException("In " + KIND + ", member " + sender + " sends " + length
                    + " elements to member " + receiver + ", whose slice for them has " + target.length()
                    + ". Both slices must have the same length.");
        }
    }

    @Override
    public @Nullable Void finish(@Nullable Object shared) {
        return null;
    }
}
