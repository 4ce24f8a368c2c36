package io.tempo.internal.collective;

import static java.util.Objects.requireNonNull;

import io.tempo.internal.bulk.Region;
import io.tempo.internal.codec.value.PrimitiveArray;
import io.tempo.internal.collective.alltoall.SenderDiscovery;
import io.tempo.internal.collective.base.Call;
import io.tempo.internal.collective.base.LocalRank;
import io.tempo.internal.collective.base.Port;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * One member's call of {@code exchange}. A node sends one message to each node for which it has values, and learns from a
 * {@link SenderDiscovery} which messages to wait for. Long arrays follow in bulk, each in a step of its own.
 */
public final class SparseAlltoall<T extends @Nullable Object> extends Collective<SortedMap<Integer, T>> {
    private static final Call CALL = Call.of("exchange", Call.NONE);

    /** Stands in a message for a value that is sent in bulk. No encoded value is empty. */
    private static final byte[] IN_BULK = {};

    private final List<Item> outgoing = new ArrayList<>();
    private final List<Item> incoming = new ArrayList<>();
    private boolean hasLongArray;

    /** @param value a snapshot if the receiver is on this node, and otherwise the encoded value or its {@link Region} */
    private record Item(int sender, int receiver, @Nullable Object value) {}

    public SparseAlltoall(LocalRank localRank, int index, Map<Integer, ? extends T> values) {
        super(localRank, CALL);
        int size = localRank.rankMap().size();
        for (Map.Entry<Integer, ? extends T> entry :
                requireNonNull(values, "outgoing").entrySet()) {
            Integer receiver = entry.getKey();
            if (receiver == null || receiver < 0 || receiver >= size) {
                throw new IllegalArgumentException(
                        "exchange takes the members 0 to " + (size - 1) + " as keys, but got " + receiver + ".");
            }
            Region elements =
                    localRank.holds(receiver) ? null : localRank.codec().longRegionOf(entry.getValue());
            hasLongArray |= elements != null;
            outgoing.add(new Item(
                    index, receiver, elements != null ? elements : localRank.packFor(receiver, entry.getValue())));
        }
    }

    @Override
    public boolean lendsArray() {
        return hasLongArray;
    }

    @Override
    public @Nullable Object run(List<Collective<?>> local, Port port) {
        NavigableMap<Integer, List<Item>> byRank = new TreeMap<>();
        for (Collective<?> part : local) {
            for (Item item : ((SparseAlltoall<?>) part).outgoing) {
                int rank = localRank.rankMap().rankOf(item.receiver);
                if (rank == port.rank()) {
                    deliver(local, item);
                } else {
                    byRank.computeIfAbsent(rank, unused -> new ArrayList<>()).add(item);
                }
            }
        }
        if (port.ranks() > 1) {
            // Each node begins with the ranks after its own, so that the nodes do not all send to the same one at once.
            byRank.tailMap(port.rank()).forEach((rank, items) -> send(port, rank, items));
            byRank.headMap(port.rank()).forEach((rank, items) -> send(port, rank, items));
            for (int rank : SenderDiscovery.run(port, byRank.keySet().stream().mapToInt(Integer::intValue))) {
                receive(local, port, rank);
            }
        }
        return null;
    }

    private void deliver(List<Collective<?>> local, Item item) {
        ((SparseAlltoall<?>) local.get(localRank.rankMap().slotOf(item.receiver))).incoming.add(item);
    }

    /** The message has one part for each value, and a last one that lists their senders and receivers. */
    private static void send(Port port, int rank, List<Item> items) {
        byte[][] parts = new byte[items.size() + 1][];
        int[] members = new int[2 * items.size()];
        for (int at = 0; at < items.size(); at++) {
            Item item = items.get(at);
            members[2 * at] = item.sender;
            members[2 * at + 1] = item.receiver;
            parts[at] = item.value instanceof byte[] encoded ? encoded : IN_BULK;
        }
        parts[items.size()] = PrimitiveArray.INTS.encode(members, 0, members.length);
        port.send(rank, 0, parts);
        int step = 0;
        for (Item item : items) {
            if (item.value instanceof Region elements) {
                port.sendArray(rank, ++step, elements);
            }
        }
    }

    private void receive(List<Collective<?>> local, Port port, int rank) {
        byte[][] parts = port.receive(rank, 0);
        int[] members = (int[]) PrimitiveArray.INTS.decode(parts[parts.length - 1]);
        int step = 0;
        for (int at = 0; at < parts.length - 1; at++) {
            Object value = parts[at].length > 0
                    ? localRank.codec().wrap(parts[at])
                    : port.receiveArray(rank, ++step).array();
            deliver(local, new Item(members[2 * at], members[2 * at + 1], value));
        }
    }

    @Override
    @SuppressWarnings({"unchecked", "NullAway"}) // They are copies of the members' Ts.
    public SortedMap<Integer, T> finish(@Nullable Object shared) {
        SortedMap<Integer, T> bySender = new TreeMap<>();
        for (Item item : incoming) {
            bySender.put(item.sender, (T) localRank.codec().unpack(item.value));
        }
        return bySender;
    }
}
