package io.tempo.pekko.internal.classes;

import io.tempo.pekko.internal.config.ClusterSettings;
import io.tempo.pekko.internal.sync.Uninterruptibly;
import io.tempo.pekko.internal.wire.Inbound;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/** A worker's side of a {@link Fetch}. It serves one job, so nothing that an earlier node 0 has sent gets into the next. */
public final class ClassClient {
    /*
     * Any thread may need a class: the one that reads the job's sockets, or a virtual thread that pins the last carrier.
     * So requests and pages travel beside the job's links, a platform thread hands the pages over, and no fetch waits for
     * another or holds a lock.
     */
    private static final Duration REPEAT = Duration.ofMillis(500);

    private final Consumer<Fetch> channel;
    private final Inbound inbound;
    private final Duration timeout;
    private final AtomicLong ids = new AtomicLong();
    private final Map<Long, CompletableFuture<Fetch.Page>> unanswered = new ConcurrentHashMap<>();

    /**
     * {@code channel} may lose a request. If node 0 leaves one unanswered for {@code timeout}, it counts as lost: the JVM
     * never tries a failed class again, and the waiting thread may be the one that runs the failure detector.
     */
    public ClassClient(Consumer<Fetch> channel, Inbound inbound, Duration timeout) {
        this.channel = channel;
        this.inbound = inbound;
        this.timeout = timeout;
    }

    /** Does not block. */
    public void onPage(Fetch.Page page) {
        CompletableFuture<Fetch.Page> waiting = unanswered.get(page.id());
        if (waiting != null) {
            waiting.complete(page);
        }
    }

    /** Blocks, and ignores interrupts. The result is empty if node 0 has no such file. */
    List<Bundle.Entry> fetch(Fetch.Kind kind, String name) throws IOException {
        ByteArrayOutputStream encoded = new ByteArrayOutputStream();
        Fetch.Page page;
        do {
            page = await(new Fetch(ids.incrementAndGet(), kind, name, encoded.size()));
            encoded.writeBytes(page.bytes());
        } while (!page.isLast());
        Bundle bundle = Bundle.decode(encoded.toByteArray());
        if (!bundle.problem().isEmpty()) {
            throw cannotFetch(name, bundle.problem());
        }
        return bundle.entries();
    }

    /** It counts repeats and not time, so that a pause of this JVM is not held against node 0. */
    private Fetch.Page await(Fetch fetch) throws IOException {
        CompletableFuture<Fetch.Page> page = new CompletableFuture<>();
        unanswered.put(fetch.id(), page);
        try {
            for (long left = timeout.dividedBy(REPEAT); left > 0; left--) {
                if (inbound.isLeaving() || inbound.isClosed()) {
                    throw cannotFetch(fetch.name(), "this node is no longer in the job");
                }
                channel.accept(fetch);
                if (Uninterruptibly.await(page, REPEAT)) {
                    return page.join();
                }
            }
        } finally {
            unanswered.remove(fetch.id());
        }
        String reason =
                "it has not answered a request for " + fetch.name() + " in " + ClusterSettings.describe(timeout);
        // The caller may hold any lock of the runtime.
        Thread.ofPlatform().name("tempo-classes").daemon().start(() -> inbound.onNodeLost(0, reason));
        throw cannotFetch(fetch.name(), reason);
    }

    private static IOException cannotFetch(String name, String reason) {
        return new IOException(name + " cannot be fetched from node 0: " + reason + ".");
    }
}
