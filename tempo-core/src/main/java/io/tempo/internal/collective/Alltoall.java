package io.tempo.internal.collective;

import static java.util.Objects.requireNonNull;

import io.tempo.internal.bulk.Region;
import io.tempo.internal.collective.alltoall.NodeAlltoall;
import io.tempo.internal.collective.base.Call;
import io.tempo.internal.collective.base.LocalRank;
import io.tempo.internal.collective.base.Port;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One member's call of {@code alltoall}. All values from one node to another travel in one message, except long arrays.
 * Those are sent in bulk from the member's own memory, each in a step of its own, and the first along with that
 * message.
 */
public final class Alltoall<T extends @Nullable Object> extends Collective<List<T>> {
    private static final Call CALL = Call.of("alltoall", Call.NONE);

    /** Stands in a message for a value that is sent in bulk. No encoded value is empty. */
    private static final byte[] IN_BULK = {};

    /** By receiver: a snapshot for one on this node, and otherwise the encoded value or its {@link Region}. */
    private final @Nullable Object[] outgoing;

    private final @Nullable Object[] incoming;
    private boolean hasLongArray;

    public Alltoall(LocalRank localRank, List<? extends T> values) {
        super(localRank, CALL);
        this.outgoing = localRank.checkOnePerMember("alltoall", values);
        this.incoming = new Object[outgoing.length];
        for (int member = 0; member < outgoing.length; member++) {
            Region elements = localRank.holds(member) ? null : localRank.codec().longRegionOf(outgoing[member]);
            hasLongArray |= elements != null;
            outgoing[member] = elements != null ? elements : localRank.packFor(member, outgoing[member]);
        }
    }

    @Override
    public boolean lendsArray() {
        return hasLongArray;
    }

    @Override
    public @Nullable Object run(List<Collective<?>> local, Port port) {
        Alltoall<?>[] parts = local.toArray(new Alltoall<?>[0]);
        for (int to = 0; to < parts.length; to++) {
            for (int from = 0; from < parts.length; from++) {
                parts[to].incoming[localRank.member(from)] = parts[from].outgoing[localRank.member(to)];
            }
        }
        // Each node sends first to the next rank, so that the nodes do not all send to the same one at once.
        int ranks = port.ranks();
        NodeAlltoall nodes = NodeAlltoall.of(port, localRank.algorithms().alltoall(ranks));
        for (int distance = 1; distance < ranks; distance++) {
            send(parts, port, nodes, (port.rank() + distance) % ranks);
        }
        for (int distance = 1; distance < ranks; distance++) {
            receive(parts, port, nodes, (port.rank() - distance + ranks) % ranks);
        }
        return null;
    }

    private void send(Alltoall<?>[] parts, Port port, NodeAlltoall nodes, int rank) {
        int[] receivers = localRank.rankMap().members(rank);
        byte[][] pieces = new byte[receivers.length * parts.length][];
        List<Region> arrays = new ArrayList<>();
        for (int piece = 0; piece < pieces.length; piece++) {
            Object value = requireNonNull(parts[piece % parts.length].outgoing[receivers[piece / parts.length]]);
            if (value instanceof Region elements) {
                arrays.add(elements);
            }
            pieces[piece] = value instanceof byte[] encoded ? encoded : IN_BULK;
        }
        if (arrays.isEmpty()) {
            nodes.send(rank, pieces);
            return;
        }
        nodes.sendArray(rank, arrays.getFirst(), pieces);
        for (int step = 1; step < arrays.size(); step++) {
            port.sendArray(rank, step, arrays.get(step));
        }
    }

    private void receive(Alltoall<?>[] parts, Port port, NodeAlltoall nodes, int rank) {
        int[] senders = localRank.rankMap().members(rank);
        Port.Received first = nodes.receive(rank);
        int step = 0;
        for (int piece = 0; piece < first.parts().length; piece++) {
            Object value;
            if (first.parts()[piece].length > 0) {
                value = localRank.codec().wrap(first.parts()[piece]);
            } else {
                value = (step == 0 ? first : port.receiveArray(rank, step)).array();
                step++;
            }
            parts[piece / senders.length].incoming[senders[piece % senders.length]] = value;
        }
    }

    @Override
    public List<T> finish(@Nullable Object shared) {
        return localRank.<T>unpackAll(incoming);
    }
}
