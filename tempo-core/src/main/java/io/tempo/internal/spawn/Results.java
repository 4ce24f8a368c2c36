package io.tempo.internal.spawn;

import static java.util.Objects.requireNonNull;

import io.tempo.PeerFailedException;
import io.tempo.internal.address.ChareRef;
import io.tempo.internal.address.CollectionRef;
import io.tempo.internal.address.Id;
import io.tempo.internal.address.LocalMembers;
import io.tempo.internal.address.Ref;
import io.tempo.internal.base.NodeContext;
import io.tempo.internal.chare.ChareSet;
import io.tempo.internal.chare.DeathWatch;
import io.tempo.internal.cluster.CombinedRequest;
import io.tempo.internal.cluster.ControlMessage;
import io.tempo.internal.cluster.Rpc;
import io.tempo.internal.job.Outcome;
import io.tempo.internal.link.Oversized;
import io.tempo.internal.sync.Signal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Brings the results of {@code fork} and {@code compute} to the node that asked. A result arrives before the news of
 * its chare's end.
 */
public final class Results {
    /*
     * If a collection is on many nodes, each keeps its short results, and they go up the tree with the news of the end.
     * Longer ones go directly, so that no other node needs room for them.
     */

    /** How many bytes of one collection's results a node keeps. */
    private static final int MOST_KEPT_BYTES = 16 << 10;

    private static final int BYTES_PER_RESULT = 16;

    private final NodeContext node;
    private final Rpc rpc;
    private final DeathWatch deathWatch;
    private final Map<Id, ResultTable> open = new ConcurrentHashMap<>();
    private final Map<Id, Kept> kept = new ConcurrentHashMap<>();

    private static final class Kept {
        final List<KeptResult> results = new ArrayList<>();
        long bytes;

        synchronized boolean offer(KeptResult result) {
            long withIt = bytes + BYTES_PER_RESULT + result.value.length;
            if (withIt <= MOST_KEPT_BYTES) {
                results.add(result);
                bytes = withIt;
            }
            return withIt <= MOST_KEPT_BYTES;
        }

        synchronized List<KeptResult> all() {
            return List.copyOf(results);
        }
    }

    /** The encoded result of one member. */
    @SuppressWarnings("ArrayRecordComponent")
    public record KeptResult(int index, byte[] value) {}

    /** How a collection's members on some nodes have ended, with the results that those nodes have kept. */
    public record Conclusion(Outcome outcome, List<KeptResult> results) {
        public Conclusion and(Conclusion other) {
            return new Conclusion(
                    outcome.and(other.outcome),
                    Stream.concat(results.stream(), other.results.stream()).toList());
        }
    }

    private record Conclude(Id collection) implements CombinedRequest<Conclusion> {
        @Override
        public Conclusion answerOfLostNode() {
            return new Conclusion(Outcome.UNKNOWN, List.of());
        }

        @Override
        public Conclusion combine(Conclusion first, Conclusion second) {
            return first.and(second);
        }
    }

    public Results(NodeContext node, Rpc rpc, DeathWatch deathWatch) {
        this.node = node;
        this.rpc = rpc;
        this.deathWatch = deathWatch;
        rpc.on(Result.class, result -> put(result.id, result.index, node.codec().wrap(result.value)));
        rpc.onFallback(DroppedResult.class, (result, dropped) -> put(result.id, result.index, dropped));
        rpc.onRequest(
                Conclude.class,
                request -> deathWatch
                        .endingForOthers(new LocalMembers(request.collection, null))
                        .map(outcome -> conclude(request.collection, outcome)));
    }

    /** The packed results of one creation, by index. Read it only after the creation has ended. */
    public final class ResultTable {
        private final Ref ref;
        private final @Nullable Packed[] results;

        private ResultTable(Ref ref) {
            this.ref = ref;
            this.results = new @Nullable Packed[ref instanceof CollectionRef collection ? collection.size() : 1];
        }

        /** Returns the signal of the creation's end. Call it only after the creation has been sent to its nodes. */
        public Signal<Outcome> ending() {
            // The coordinator of a stepped array collects its results.
            Signal<Outcome> ending = ref instanceof CollectionRef members
                            && areKept(members)
                            && !ref.id().isStepped()
                    ? collect(members)
                    : deathWatch.ending(ref);
            ending.subscribe(outcome -> open.remove(ref.id()));
            return ending;
        }

        @Nullable
        public Object take(int index) {
            Packed result = results[index];
            if (result == null) {
                ChareRef chare = ref instanceof CollectionRef collection ? collection.at(index) : (ChareRef) ref;
                throw noResult(chare);
            }
            if (result.value instanceof Oversized dropped) {
                throw dropped.toException();
            }
            return node.codec().unpack(result.value);
        }
    }

    /** Returns the exception for a chare that has ended with neither a result nor a failure. */
    public static PeerFailedException noResult(ChareRef chare) {
        return new PeerFailedException(chare.describe() + " was stopped before it had a result.", chare, null);
    }

    private record Packed(@Nullable Object value) {}

    public void expect(Ref ref) {
        open.put(ref.id(), new ResultTable(ref));
    }

    public ResultTable tableOf(Ref ref) {
        return requireNonNull(open.get(ref.id()));
    }

    public void report(ChareSet set, ChareRef chare, @Nullable Object result) {
        Id id = chare.id();
        if (id.creator() == node.index()) {
            put(id, chare.index(), node.codec().pack(result));
            return;
        }
        byte[] value = node.codec().encode(result);
        boolean isKept = set.collection != null
                && areKept(set.collection)
                && kept.computeIfAbsent(id, unused -> new Kept()).offer(new KeptResult(chare.index(), value));
        if (!isKept) {
            rpc.tell(id.creator(), new Result(id, chare.index(), value));
        }
    }

    private boolean areKept(CollectionRef members) {
        return members.rankMap().ranks() - 1 > node.settings().treeFanOut();
    }

    private Signal<Outcome> collect(CollectionRef members) {
        Signal<Outcome> ending = new Signal<>();
        rpc.askAll(members.rankMap().nodes(), new Conclude(members.id())).subscribe(conclusion -> {
            if (conclusion.outcome.equals(Outcome.UNKNOWN)) {
                deathWatch.ending(members).subscribe(ending::fire);
            } else {
                ending.fire(accept(members.id(), conclusion));
            }
        });
        return ending;
    }

    /** Hands over the results that this node has kept. Call it when the collection's members here have ended. */
    public Conclusion conclude(Id collection, Outcome outcome) {
        Kept here = kept.remove(collection);
        return new Conclusion(outcome, here == null ? List.of() : here.all());
    }

    /** Drops the results that this node has kept, since the members will compute them again. */
    public void discardKept(Id collection) {
        kept.remove(collection);
    }

    /** On the creator's node, takes in the results of a conclusion, and returns its outcome. */
    public Outcome accept(Id collection, Conclusion conclusion) {
        conclusion.results.forEach(
                result -> put(collection, result.index, node.codec().wrap(result.value)));
        return conclusion.outcome;
    }

    @SuppressWarnings("ArrayRecordComponent")
    private record Result(Id id, int index, byte[] value) implements ControlMessage {
        @Override
        public Fallback fallback() {
            return new DroppedResult(id, index);
        }
    }

    private record DroppedResult(Id id, int index) implements ControlMessage.Fallback {}

    private void put(Id id, int index, @Nullable Object packed) {
        ResultTable table = open.get(id);
        if (table != null) {
            table.results[index] = new Packed(packed);
        }
    }
}
