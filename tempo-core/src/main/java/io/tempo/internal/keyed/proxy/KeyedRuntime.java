package io.tempo.internal.keyed.proxy;

import io.tempo.Actors;
import io.tempo.Chare;
import io.tempo.Op;
import io.tempo.internal.address.ChareRef;
import io.tempo.internal.address.Key;
import io.tempo.internal.address.Ref;
import io.tempo.internal.base.JobNodes;
import io.tempo.internal.base.NodeContext;
import io.tempo.internal.chare.CurrentChare;
import io.tempo.internal.chare.LocalChare;
import java.lang.reflect.Method;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Carries out, on one node, the calls through a keyed array's proxies. */
public interface KeyedRuntime {
    JobNodes<KeyedRuntime> NODES = new JobNodes<>(KeyedRuntime::node);

    /** Returns the node of the calling chare or, for any other thread, the job's first node in this JVM. */
    static KeyedRuntime of(Ref array) {
        KeyedRuntime runtime = NODES.find(array.id().job(), CurrentChare.node());
        if (runtime == null) {
            throw CurrentChare.jobClosed(array);
        }
        return runtime;
    }

    NodeContext node();

    /** Checks a key from the program, and gives it its position. */
    Key keyOf(ChareRef array, Object key);

    /** Calls an entry method of one element, or of all if {@code key} is null. */
    @Nullable
    Object call(KeyedRef<?, ?> array, @Nullable Key key, Method method, @Nullable Object @Nullable [] arguments);

    long size(ChareRef array);

    Map<Object, @Nullable Object> gather(ChareRef array, Actors.Call<?, ?> call);

    @Nullable
    Object reduce(ChareRef array, Actors.Call<?, ?> call, @Nullable Object ifEmpty, Op<?> op);

    /** Returns the object that carries out the calls of an element's chare. */
    Chare contextOf(LocalChare chare);
}
