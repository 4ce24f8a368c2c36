package io.tempo.internal.chare;

import static java.util.Objects.requireNonNull;

import io.tempo.PeerFailedException;
import io.tempo.internal.address.ChareRef;
import io.tempo.internal.address.CollectionRef;
import io.tempo.internal.address.Id;
import io.tempo.internal.address.Ref;
import io.tempo.internal.link.Oversized;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Brings the results of {@code fork} and {@code compute} to the node that asked. Each comes before its chare's end. */
final class Results {
    private final Node node;
    private final Map<Id, ResultTable> open = new ConcurrentHashMap<>();

    Results(Node node) {
        this.node = node;
    }

    /** The packed results of one creation, by index. Read it only after the creation has ended. */
    final class ResultTable {
        private final Ref ref;
        private final @Nullable Packed[] results;

        private ResultTable(Ref ref) {
            this.ref = ref;
            this.results = new @Nullable Packed[ref instanceof CollectionRef collection ? collection.size() : 1];
        }

        /** Returns the end of the creation, which must have been sent to its nodes by now. */
        Signal<Outcome> ending() {
            Signal<Outcome> ending = node.ends.of(ref);
            ending.subscribe(outcome -> open.remove(ref.id()));
            return ending;
        }

        @Nullable
        Object take(int index) {
            Packed result = results[index];
            if (result == null) {
                ChareRef chare = ref instanceof CollectionRef collection ? collection.at(index) : (ChareRef) ref;
                throw new PeerFailedException(chare.describe() + " was stopped before it had a result.", chare, null);
            }
            if (result.value instanceof Oversized dropped) {
                throw dropped.toException();
            }
            return node.codec.unpack(result.value);
        }
    }

    private record Packed(@Nullable Object value) {}

    void expect(Ref ref) {
        open.put(ref.id(), new ResultTable(ref));
    }

    ResultTable tableOf(Ref ref) {
        return requireNonNull(open.get(ref.id()));
    }

    void report(LocalChare chare, @Nullable Object result) {
        Id id = chare.ref.id();
        if (id.creator() == node.index) {
            put(id, chare.ref.index(), node.codec.pack(result));
        } else {
            node.peers.tell(id.creator(), new Result(id, chare.ref.index(), node.codec.encode(result)));
        }
    }

    @SuppressWarnings("ArrayRecordComponent")
    private record Result(Id id, int index, byte[] value) implements ControlMessage {
        @Override
        public void applyOn(Node node) {
            node.results.put(id, index, node.codec.wrap(value));
        }

        @Override
        public Fallback fallback() {
            return new DroppedResult(id, index);
        }
    }

    private record DroppedResult(Id id, int index) implements ControlMessage.Fallback {
        @Override
        public void applyOn(Node node, Oversized result) {
            node.results.put(id, index, result);
        }
    }

    private void put(Id id, int index, @Nullable Object packed) {
        ResultTable table = open.get(id);
        if (table != null) {
            table.results[index] = new Packed(packed);
        }
    }
}
