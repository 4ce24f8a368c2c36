package io.tempo.internal.shared.handle;

import io.tempo.Shared;
import io.tempo.internal.codec.value.Immutable;
import java.io.Serializable;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The only implementation of {@link Shared}. It is also the name by which the runtime knows the value. */
public final class SharedRef implements Shared<@Nullable Object>, Immutable, Serializable {
    /** Takes the place of the node for a value that a repeated step shares again, on any node and under the same name. */
    public static final int ANY_NODE = -1;

    private static final long serialVersionUID = 1;

    /** The job in which the handle is good. */
    public final int job;

    /** The job that shared the value. It is an earlier one if the value came from a checkpoint. */
    public final int firstJob;

    /** The node that gave the value its {@link #number}, or {@link #ANY_NODE}. */
    public final int node;

    public final long number;

    /** Threads may race to set it, which is harmless since a copy's only field is volatile. */
    private transient @Nullable SharedCopy cached;

    public SharedRef(int job, int firstJob, int node, long number) {
        this.job = job;
        this.firstJob = firstJob;
        this.node = node;
        this.number = number;
    }

    @Override
    public @Nullable Object get() {
        SharedCopy copy = cached;
        SharedCopy.Contents contents = copy == null ? null : copy.contents();
        while (contents == null) {
            contents = find();
        }
        return contents.value();
    }

    private SharedCopy.@Nullable Contents find() {
        List<SharedStore> stores = SharedStores.of(job);
        if (stores.isEmpty()) {
            throw new IllegalStateException("The job of " + this + " is closed.");
        }
        Optional<SharedStore> own = storeOfCaller(stores);
        if (own.isEmpty()) {
            // The thread is of no particular node, so any copy will do. A simulation could not run while such a thread
            // waits.
            for (SharedStore store : stores) {
                SharedCopy.Contents contents = store.peek(this);
                if (contents != null) {
                    return contents;
                }
            }
        }
        SharedCopy copy = own.orElse(stores.getFirst()).await(this);
        cached = copy;
        return copy.contents();
    }

    private static Optional<SharedStore> storeOfCaller(List<SharedStore> stores) {
        return stores.size() == 1
                ? Optional.of(stores.getFirst())
                : stores.stream().filter(SharedStore::isOfCaller).findFirst();
    }

    @Override
    public void release() {
        List<SharedStore> stores = SharedStores.of(job);
        if (!stores.isEmpty()) {
            storeOfCaller(stores).orElse(stores.getFirst()).release(this);
        }
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof SharedRef ref
                && number == ref.number
                && node == ref.node
                && firstJob == ref.firstJob
                && job == ref.job;
    }

    /** Leaves the jobs out, so that a map of handles has the same order in every run. */
    @Override
    public int hashCode() {
        return Long.hashCode(number) + 1_000_003 * node;
    }

    @Override
    public String toString() {
        return "shared#" + (node == ANY_NODE ? Long.toHexString(number) : (node == 0 ? "" : node + ".") + number)
                + (firstJob == job ? "" : " of an earlier job");
    }
}
