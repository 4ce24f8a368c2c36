package io.tempo.pekko.internal.classes;

import io.tempo.TempoException;
import io.tempo.pekko.internal.config.ClassChecksums;
import java.io.IOException;
import java.lang.ref.SoftReference;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.function.Consumer;

/**
 * Node 0's side of a {@link Fetch}. Its callers pass on only the requests of workers that are in the job. It answers on a
 * thread of its own, which starts with the first request.
 */
public final class ClassServer implements AutoCloseable {
    /** A page and its envelope fit into one message of Artery. */
    static final int PAGE_BYTES = 192 << 10;

    private final ScheduledExecutorService executor = new ScheduledThreadPoolExecutor(
            1, Thread.ofPlatform().name("tempo-classes").daemon().factory(), new ThreadPoolExecutor.DiscardPolicy());
    private final ProgramFiles files;

    /** All workers ask for much the same. Only the executor's thread uses this. */
    private final Map<Key, SoftReference<byte[]>> encodedBundles = new HashMap<>();

    private record Key(Fetch.Kind kind, String name) {}

    public ClassServer(ClassLoader loader, Consumer<String> warn) {
        files = new ProgramFiles(loader, new Redefinitions(executor, warn));
    }

    /** Refuses from now on a class whose file no longer matches {@code atStart}, since node 0 may be running the older one. */
    public void refuseChangesFrom(ClassChecksums atStart) {
        files.atStart = atStart;
    }

    /** Does not block, and {@code reply} must not either. */
    public void answer(Fetch fetch, Consumer<Fetch.Page> reply) {
        executor.execute(() -> {
            byte[] bundle = encodedBundle(new Key(fetch.kind(), fetch.name()));
            int start = Math.min(fetch.offset(), bundle.length);
            int end = start + Math.min(PAGE_BYTES, bundle.length - start);
            reply.accept(new Fetch.Page(fetch.id(), end == bundle.length, Arrays.copyOfRange(bundle, start, end)));
        });
    }

    private byte[] encodedBundle(Key key) {
        SoftReference<byte[]> cached = encodedBundles.get(key);
        byte[] encoded = cached == null ? null : cached.get();
        if (encoded != null) {
            return encoded;
        }
        try {
            List<Bundle.Entry> entries = files.read(key.kind, key.name);
            encoded = new Bundle(entries, "").encode();
            // What is missing now may be defined later.
            if (!entries.isEmpty()) {
                encodedBundles.put(key, new SoftReference<>(encoded));
            }
            return encoded;
        } catch (IOException | RuntimeException | Error e) {
            String problem = e instanceof TempoException ? String.valueOf(e.getMessage()) : e.toString();
            return new Bundle(List.of(), problem).encode();
        }
    }

    /** It does not interrupt a read, which could close a file that the program's class loader shares. */
    @Override
    public void close() {
        executor.shutdown();
    }
}
