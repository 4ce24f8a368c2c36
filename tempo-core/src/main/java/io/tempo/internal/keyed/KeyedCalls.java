package io.tempo.internal.keyed;

import io.tempo.Actors;
import io.tempo.Chare;
import io.tempo.Op;
import io.tempo.internal.actor.ActorRuntime;
import io.tempo.internal.actor.Caller;
import io.tempo.internal.actor.EntryCall;
import io.tempo.internal.address.ChareRef;
import io.tempo.internal.address.Id;
import io.tempo.internal.address.Key;
import io.tempo.internal.base.NodeContext;
import io.tempo.internal.chare.LocalChare;
import io.tempo.internal.chare.MessageTotals;
import io.tempo.internal.codec.KeyCodec;
import io.tempo.internal.element.Call;
import io.tempo.internal.element.Values;
import io.tempo.internal.job.Outcome;
import io.tempo.internal.keyed.proxy.KeyedRef;
import io.tempo.internal.keyed.proxy.KeyedRuntime;
import io.tempo.internal.sync.Signal;
import io.tempo.internal.trace.Recorder;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Does the caller's half of each call through a keyed array's proxies, on the caller's thread. */
public final class KeyedCalls implements KeyedRuntime {
    private final KeyedArrays arrays;
    private final NodeContext node;
    private final Function<LocalChare, Chare> contexts;
    private final Senders senders;
    private final Broadcasts broadcasts;
    private final Queries queries;

    public KeyedCalls(KeyedArrays arrays, Function<LocalChare, Chare> contexts) {
        this.arrays = arrays;
        this.node = arrays.services.node();
        this.contexts = contexts;
        this.senders = new Senders(arrays);
        this.broadcasts = new Broadcasts(arrays);
        this.queries = new Queries(arrays, senders);
    }

    @Override
    public NodeContext node() {
        return node;
    }

    @Override
    public Key keyOf(ChareRef address, Object key) {
        byte[] bytes = KeyCodec.encode(key);
        KeyedArray array = arrays.find(address.id());
        return array == null ? Key.hashed(bytes) : array.locate(key, bytes);
    }

    @Override
    public @Nullable Object call(
            KeyedRef<?, ?> ref, @Nullable Key key, Method method, @Nullable Object @Nullable [] arguments) {
        int sender = senders.enter(ref.address());
        Id id = ref.address().id();
        KeyedArray array = arrays.find(id);
        if (array != null) {
            senders.announceIfRepeatable(array);
        }
        Outgoing call = new Outgoing(ref, method, arguments, sender);
        if (method.getReturnType() == void.class) {
            if (array != null && key != null) {
                call.sendTo(array, key, null);
            } else if (array != null) {
                call.sendToAll(array);
            }
            return null;
        }
        if (key == null) {
            throw EntryCall.refusalToAll(method, ref);
        }
        return EntryCall.of(ref.address(), key, method).invoke(new EntryCall.Route() {
            @Override
            public void send(ActorRuntime runtime, LocalChare caller, Caller replyTo) {
                if (array != null) {
                    call.sendTo(array, key, replyTo);
                }
            }

            @Override
            public Signal<Outcome> end() {
                return arrays.callsEnd(id, array);
            }
        });
    }

    /** A call whose arguments are not copied yet. */
    private final class Outgoing {
        private final KeyedRef<?, ?> ref;
        private final EntryMethods methods;
        private final int method;
        private final @Nullable Object @Nullable [] arguments;
        private final int sender;

        Outgoing(KeyedRef<?, ?> ref, Method method, @Nullable Object @Nullable [] arguments, int sender) {
            this.ref = ref;
            this.methods = EntryMethods.of(ref.type());
            this.method = methods.numberOf(method);
            this.arguments = arguments;
            this.sender = sender;
        }

        void sendTo(KeyedArray array, Key key, @Nullable Caller replyTo) {
            int home = array.ranges().homeOf(key.position());
            Values values = Values.of(arguments, node.codec(), home == node.index(), false);
            int bytes = values.bytes();
            senders.awaitRoom(array, home, bytes);
            array.post(
                    key, Call.Invocation.of(method, values, replyTo, sender, Call.NO_BROADCAST, account(key, bytes)));
        }

        void sendToAll(KeyedArray array) {
            Values values = Values.of(arguments, node.codec(), node.isAlone(), true);
            int bytes = values.bytes();
            List<Key> storedKeys = queries.storedKeys(ref.address());
            senders.awaitRoomOnAll(array, bytes);
            broadcasts.send(
                    array,
                    Call.Invocation.of(method, values, null, sender, broadcasts.nextNumber(), account(null, bytes)),
                    storedKeys);
        }

        /** Counts the call, and returns the source that it must carry. */
        private @Nullable ChareRef account(@Nullable Key key, int bytes) {
            MessageTotals totals = arrays.services.chares().totals();
            totals.sent().increment();
            totals.bytesSent().add(bytes);
            Recorder recorder = node.recorder();
            if (recorder == null) {
                return null;
            }
            ChareRef source = senders.traced(ref.address());
            recorder.sent(
                    source,
                    key == null ? ref.address() : key.addressIn(ref.address().id()),
                    methods.tagOf(method),
                    bytes);
            return source;
        }
    }

    @Override
    public long size(ChareRef array) {
        return queries.size(array);
    }

    @Override
    public Map<Object, @Nullable Object> gather(ChareRef array, Actors.Call<?, ?> call) {
        return queries.gather(array, call);
    }

    @Override
    public @Nullable Object reduce(ChareRef array, Actors.Call<?, ?> call, @Nullable Object ifEmpty, Op<?> op) {
        return queries.reduce(array, call, ifEmpty, op);
    }

    @Override
    public Chare contextOf(LocalChare chare) {
        return contexts.apply(chare);
    }
}
