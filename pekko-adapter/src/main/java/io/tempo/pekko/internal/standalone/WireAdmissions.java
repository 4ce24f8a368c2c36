package io.tempo.pekko.internal.standalone;

import static java.util.Objects.requireNonNull;

import io.tempo.pekko.internal.config.Endpoint;
import io.tempo.spi.Admissions;
import java.util.concurrent.CompletionStage;
import java.util.function.IntConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Adds the nodes that join a running job to a {@link StandaloneWire}, and on node 0 tells the runtime of them. */
public final class WireAdmissions implements Admissions {
    private final StandaloneWire wire;
    private volatile @Nullable Listener listener;
    private volatile Supplier<CompletionStage<Integer>> launcher = Admissions.NONE::startWorker;
    private volatile IntConsumer killer = node -> {};

    WireAdmissions(StandaloneWire wire) {
        this.wire = wire;
    }

    /** Sets what {@link #startWorker} does. */
    public void setLauncher(Supplier<CompletionStage<Integer>> startsWorker) {
        launcher = startsWorker;
    }

    /** Sets what {@link #killWorker} does. */
    public void setKiller(IntConsumer killsWorker) {
        killer = killsWorker;
    }

    /** As {@link Listener#refusal}. */
    public @Nullable String refusal() {
        Listener runtime = listener;
        return runtime == null ? "the job is still starting" : runtime.refusal();
    }

    /** Gives a worker that listens the next index, and returns that. */
    public synchronized int admit(Endpoint worker) {
        int node = wire.addPeer(worker);
        requireNonNull(listener).onAdmitted(node);
        return node;
    }

    @Override
    public void listen(Listener runtime) {
        listener = runtime;
    }

    @Override
    public CompletionStage<Integer> startWorker() {
        return launcher.get();
    }

    @Override
    public String addressOf(int node) {
        Endpoint endpoint = wire.endpoints().get(node);
        return endpoint.host() + " " + endpoint.port() + " " + endpoint.dataPort();
    }

    @Override
    public void addPeer(int node, String address) {
        String[] words = address.split(" ", -1);
        wire.addPeer(new Endpoint(words[0], Integer.parseInt(words[1]), Integer.parseInt(words[2])));
    }

    @Override
    public void removePeer(int node) {
        wire.removePeer(node);
    }

    @Override
    public void killWorker(int node) {
        killer.accept(node);
    }
}
