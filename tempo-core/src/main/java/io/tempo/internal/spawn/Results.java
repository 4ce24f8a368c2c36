package io.tempo.internal.spawn;

import static java.util.Objects.requireNonNull;

import io.tempo.PeerFailedException;
import io.tempo.internal.address.ChareRef;
import io.tempo.internal.address.CollectionRef;
import io.tempo.internal.address.Id;
import io.tempo.internal.address.Ref;
import io.tempo.internal.base.NodeContext;
import io.tempo.internal.chare.DeathWatch;
import io.tempo.internal.cluster.ControlMessage;
import io.tempo.internal.cluster.Rpc;
import io.tempo.internal.job.Outcome;
import io.tempo.internal.link.Oversized;
import io.tempo.internal.sync.Signal;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Brings the results of {@code fork} and {@code compute} to the node that asked. A result arrives before the news of
 * its chare's end.
 */
public final class Results {
    private final NodeContext node;
    private final Rpc rpc;
    private final DeathWatch deathWatch;
    private final Map<Id, ResultTable> open = new ConcurrentHashMap<>();

    public Results(NodeContext node, Rpc rpc, DeathWatch deathWatch) {
        this.node = node;
        this.rpc = rpc;
        this.deathWatch = deathWatch;
        rpc.on(Result.class, result -> put(result.id, result.index, node.codec().wrap(result.value)));
        rpc.onFallback(DroppedResult.class, (result, dropped) -> put(result.id, result.index, dropped));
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
            Signal<Outcome> ending = deathWatch.ending(ref);
            ending.subscribe(outcome -> open.remove(ref.id()));
            return ending;
        }

        @Nullable
        public Object take(int index) {
            Packed result = results[index];
            if (result == null) {
                ChareRef chare = ref instanceof CollectionRef collection ? collection.at(index) : (ChareRef) ref;
                throw new PeerFailedException(chare.describe() + " was stopped before it had a result.", chare, null);
            }
            if (result.value instanceof Oversized dropped) {
                throw dropped.toException();
            }
            return node.codec().unpack(result.value);
        }
    }

    private record Packed(@Nullable Object value) {}

    public void expect(Ref ref) {
        open.put(ref.id(), new ResultTable(ref));
    }

    public ResultTable tableOf(Ref ref) {
        return requireNonNull(open.get(ref.id()));
    }

    public void report(ChareRef chare, @Nullable Object result) {
        Id id = chare.id();
        if (id.creator() == node.index()) {
            put(id, chare.index(), node.codec().pack(result));
        } else {
            rpc.tell(id.creator(), new Result(id, chare.index(), node.codec().encode(result)));
        }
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
