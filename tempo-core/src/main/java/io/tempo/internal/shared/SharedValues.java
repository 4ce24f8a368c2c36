package io.tempo.internal.shared;

import io.tempo.TempoException;
import io.tempo.internal.address.Id;
import io.tempo.internal.base.NodeContext;
import io.tempo.internal.chare.ChareServices;
import io.tempo.internal.chare.CurrentChare;
import io.tempo.internal.chare.ExternalWaiter;
import io.tempo.internal.chare.LocalChare;
import io.tempo.internal.cluster.Membership;
import io.tempo.internal.cluster.Rpc;
import io.tempo.internal.codec.Codec;
import io.tempo.internal.codec.value.Fingerprint;
import io.tempo.internal.context.Sharing;
import io.tempo.internal.recovery.Origin;
import io.tempo.internal.shared.SharedDirectory.Source;
import io.tempo.internal.shared.handle.SharedCopy;
import io.tempo.internal.shared.handle.SharedRef;
import io.tempo.internal.shared.handle.SharedStore;
import io.tempo.internal.shared.handle.SharedStores;
import io.tempo.internal.steps.StepParticipants;
import io.tempo.internal.sync.Signal;
import io.tempo.internal.task.BackgroundTask;
import io.tempo.internal.task.ErrorText;
import io.tempo.internal.trace.Recorder;
import io.tempo.spi.Wait;
import java.io.IOException;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Shares, fetches and releases values for the chares and threads of one node. */
public final class SharedValues implements Sharing, SharedStore {
    /** Only node 0 may use it. */
    public final SharedCheckpoints checkpoints;

    private final NodeContext node;
    private final ChareServices chares;
    private final Rpc rpc;
    private final BackgroundTask.Starter tasks;
    private final StepParticipants participants;
    private final LocalCopies copies = new LocalCopies();
    private final ValueTransfer transfer;
    private final SharedDirectory directory;
    private final AtomicLong numbers = new AtomicLong();

    public SharedValues(
            ChareServices chares, Membership membership, BackgroundTask.Starter tasks, StepParticipants participants) {
        this.node = chares.node();
        this.chares = chares;
        this.rpc = chares.rpc();
        this.tasks = tasks;
        this.participants = participants;
        this.transfer = new ValueTransfer(rpc, tasks, copies);
        this.directory = new SharedDirectory(rpc, membership);
        this.checkpoints = new SharedCheckpoints(rpc, membership, tasks, directory, copies);
        rpc.onRequest(SharedDirectory.Evict.class, evict -> {
            copies.drop(evict.value(), evict.retainer() == node.index());
            return Signal.fired(true);
        });
    }

    /** Lets handles find this node. */
    public void open() {
        SharedStores.add(node.job(), this);
    }

    /** On node 0, fetches the values that only a leaving node holds. Returns false if some may be left, for another call. */
    public boolean takeOverFrom(int leaving, BackgroundTask task) throws IOException {
        for (Map.Entry<SharedRef, Long> sole : directory.removeHolder(leaving).entrySet()) {
            SharedRef value = sole.getKey();
            SharedCopy.Contents contents = transfer.fetch(value, leaving, task);
            if (contents != null) {
                directory.takeOver(value, sole.getValue(), () -> copies.retain(value, contents));
            }
        }
        return directory.removeHolder(leaving).isEmpty();
    }

    /** Frees this node's copies, even if the program keeps their handles. */
    public void close() {
        SharedStores.remove(node.job(), this);
        copies.dropAll();
    }

    @Override
    public SharedRef share(LocalChare sharer, @Nullable Object value) {
        Recorder recorder = node.recorder();
        long startNanos = recorder == null ? 0 : recorder.now();
        SharedCopy.Contents contents = new SharedCopy.Contents(ValueStreams.copy(node, value));
        // A repeated step must make the handle that it made before, since a chare outside its array may have that one.
        Origin origin = participants.originOfNextCreation(sharer);
        Id array = origin == null ? null : sharer.set.owner;
        SharedRef ref;
        if (origin != null && array != null) {
            ref = new SharedRef(
                    node.job(), node.job(), SharedRef.ANY_NODE, Fingerprint.mix(array.counter(), origin.path()));
            sharer.awaitUnrecorded(rpc.askCoordinator(new SharedDirectory.Replace(ref)), () -> "to share a value");
        } else {
            ref = new SharedRef(node.job(), node.job(), node.index(), numbers.incrementAndGet());
        }
        copies.install(ref, contents);
        sharer.awaitUnrecorded(
                rpc.askCoordinator(
                        new SharedDirectory.Register(ref, node.index(), array, origin == null ? 0 : origin.step())),
                () -> "to share a value");
        if (recorder != null) {
            recorder.waited(sharer.ref, "share", null, Codec.sizeOf(value), startNanos);
        }
        return ref;
    }

    @Override
    public boolean isOfCaller() {
        return CurrentChare.on(node) != null || chares.hostThreads().isAnyDrivenByCaller();
    }

    @Override
    public SharedCopy.@Nullable Contents peek(SharedRef value) {
        LocalCopies.Entry entry = copies.find(value);
        return entry == null ? null : entry.copy().contents();
    }

    @Override
    public SharedCopy await(SharedRef value) {
        LocalCopies.Entry entry = copies.find(value);
        entry = entry != null ? entry : copies.open(value, opened -> startFetch(value, opened));
        if (entry.copy().contents() == null) {
            Optional<Supplier<RuntimeException>> problem =
                    ExternalWaiter.awaitOnAnyThread(chares, entry.settled(), Wait.in("get", () -> "for " + value));
            if (problem.isPresent()) {
                throw problem.get().get();
            }
        }
        return entry.copy();
    }

    /** The fetch has a strand of its own, so that it goes on for the other readers if the first is stopped. */
    private void startFetch(SharedRef value, LocalCopies.Entry entry) {
        try {
            tasks.start("fetcher of " + value, task -> {
                try {
                    fetch(value, entry, task);
                } catch (IOException | RuntimeException | Error e) {
                    failFetch(value, entry, e);
                }
            });
        } catch (RuntimeException | Error e) {
            failFetch(value, entry, e);
        }
    }

    private void failFetch(SharedRef value, LocalCopies.Entry entry, Throwable cause) {
        copies.fail(
                value,
                entry,
                () -> chares.job().isStopped()
                        ? CurrentChare.jobClosed(value)
                        : new TempoException(
                                "Node " + node.index() + " cannot fetch " + value + ": " + ErrorText.describe(cause)
                                        + ".",
                                cause));
    }

    private void fetch(SharedRef value, LocalCopies.Entry entry, BackgroundTask task) throws IOException {
        while (!entry.settled().hasFired()) {
            Source source = task.await(
                    rpc.askCoordinator(new SharedDirectory.Locate(value, node.index())), () -> "for " + value);
            if (source.equals(Source.RELEASED)) {
                copies.fail(value, entry, () -> new IllegalStateException(value + " has been released."));
            } else if (source.equals(Source.LOST)) {
                task.checkPeers();
                throw new TempoException("every node that held it is lost, and no checkpoint holds it");
            } else if (!entry.settled().hasFired()) {
                SharedCopy.Contents contents = source.node() == node.index()
                        ? copies.contentsOf(value)
                        : transfer.fetch(value, source.node(), task);
                if (contents != null && copies.complete(value, entry, contents)) {
                    rpc.tellCoordinator(new SharedDirectory.Fetched(value, node.index(), source.generation()));
                }
            }
        }
    }

    @Override
    public void release(SharedRef value) {
        ExternalWaiter.awaitOnAnyThread(
                chares,
                rpc.askCoordinator(new SharedDirectory.Release(value)),
                Wait.in("release", () -> "for the release of " + value));
    }
}
