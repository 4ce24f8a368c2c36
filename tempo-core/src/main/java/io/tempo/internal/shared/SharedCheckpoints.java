package io.tempo.internal.shared;

import static java.util.Objects.requireNonNull;

import io.tempo.internal.address.Id;
import io.tempo.internal.checkpoint.DamageException;
import io.tempo.internal.checkpoint.MemberCodec;
import io.tempo.internal.checkpoint.Part;
import io.tempo.internal.checkpoint.SavedMember;
import io.tempo.internal.cluster.Membership;
import io.tempo.internal.cluster.Request;
import io.tempo.internal.cluster.Rpc;
import io.tempo.internal.codec.ClassSchema;
import io.tempo.internal.shared.handle.SharedCopy;
import io.tempo.internal.shared.handle.SharedRef;
import io.tempo.internal.sync.Signal;
import io.tempo.internal.task.BackgroundTask;
import io.tempo.internal.task.ErrorText;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Saves shared values into a checkpoint's folder, and restores them from there. Node 0 calls it, and the nodes that hold the
 * values do the work.
 *
 * <p>A writer learns the handles in what it has written from {@link MemberCodec#sharedHandles}, or takes all that are {@link
 * #live}. It calls {@link #save}, and lists the resulting parts in its manifest. A reader passes the manifest's parts to {@link
 * #restore} before the program can use a handle.
 */
public final class SharedCheckpoints {
    /* The first record of a part lists the handles, and each value follows in a record of its own. */

    private final Rpc rpc;
    private final Membership membership;
    private final BackgroundTask.Starter tasks;
    private final SharedDirectory directory;
    private final LocalCopies copies;

    /** The files that hold some shared values, and the classes of the objects in them. */
    public record Saved(List<Part> parts, List<ClassSchema> schemas) {}

    /** One node's answer. After a write, {@code handles} also has those that the values contain. */
    private record Result(
            Part.@Nullable Written written,
            List<SharedRef> handles,
            @Nullable String problem,
            boolean isDamage) {}

    private interface DiskRequest extends Request<Result> {
        @Override
        default Result answerOfLostNode() {
            return new Result(null, List.of(), "a node is lost", false);
        }
    }

    private record Write(String draft, boolean isOfPhases, int round, List<SharedRef> values) implements DiskRequest {}

    private record Read(String checkpoint, Part part) implements DiskRequest {}

    private interface DiskWork {
        Result run(BackgroundTask task) throws IOException;
    }

    SharedCheckpoints(
            Rpc rpc,
            Membership membership,
            BackgroundTask.Starter tasks,
            SharedDirectory directory,
            LocalCopies copies) {
        this.rpc = rpc;
        this.membership = membership;
        this.tasks = tasks;
        this.directory = directory;
        this.copies = copies;
        rpc.onRequest(Write.class, request -> inBackground(task -> write(request, task)));
        rpc.onRequest(Read.class, request -> inBackground(task -> read(request, task)));
    }

    /** Returns the values that are neither released nor lost. */
    public List<SharedRef> live() {
        return directory.live();
    }

    /**
     * Writes and syncs each of these values once, and those whose handles they contain. It leaves out any that is released or
     * lost. Call it at most once for a draft.
     *
     * @param isOfPhases whether the checkpoint holds the keyed arrays, whose proxies the values may contain
     * @param checkNoLoss throws if a node has been lost since the caller began its checkpoint
     */
    public Saved save(
            Path draft, boolean isOfPhases, Collection<SharedRef> values, BackgroundTask task, Runnable checkNoLoss)
            throws IOException {
        List<Part.Written> written = new ArrayList<>();
        Set<SharedRef> seen = new HashSet<>();
        Collection<SharedRef> wanted = values;
        for (int round = 0; !wanted.isEmpty(); round++) {
            Map<Integer, List<SharedRef>> byHolder = new TreeMap<>();
            for (SharedRef value : wanted) {
                if (seen.add(value)) {
                    directory
                            .holderOf(value)
                            .ifPresent(holder -> byHolder.computeIfAbsent(holder, unused -> new ArrayList<>())
                                    .add(value));
                }
            }
            List<Signal<Result>> answers = new ArrayList<>();
            for (Map.Entry<Integer, List<SharedRef>> held : byHolder.entrySet()) {
                answers.add(rpc.ask(held.getKey(), new Write(draft.toString(), isOfPhases, round, held.getValue())));
            }
            wanted = new ArrayList<>();
            for (Result result : await(answers, task, checkNoLoss)) {
                written.add(requireNonNull(result.written));
                wanted.addAll(result.handles);
            }
        }
        return new Saved(
                written.stream().map(Part.Written::part).toList(),
                written.stream()
                        .flatMap(part -> part.schemas().stream())
                        .distinct()
                        .toList());
    }

    /**
     * Makes all shared values of a checkpoint live, and returns them. Each that no node has any more is loaded on one node: the
     * one that saved it, if that is up. Parts that hold no shared values are ignored.
     *
     * @throws DamageException if a part is not as it was written
     */
    public Set<SharedRef> restore(Path checkpoint, List<Part> parts, BackgroundTask task, Runnable checkNoLoss)
            throws IOException {
        // A node that is joining or leaving may end with no rollback, and would take the only copy with it.
        int[] up = membership.up();
        List<Signal<Result>> answers = new ArrayList<>();
        for (Part part : parts) {
            part.writerOfSharedValues().ifPresent(writer -> {
                int reader = membership.isUp(writer) ? writer : up[writer % up.length];
                answers.add(rpc.ask(reader, new Read(checkpoint.toString(), part)));
            });
        }
        Set<SharedRef> restored = new HashSet<>();
        await(answers, task, checkNoLoss).forEach(result -> restored.addAll(result.handles));
        return restored;
    }

    /** Releases every other value, as a rollback of the whole job must, and blocks until that is done. */
    public void releaseAllBut(Set<SharedRef> kept, BackgroundTask task) {
        task.await(directory.releaseAllBut(kept), () -> "for the release of shared values");
    }

    private static List<Result> await(List<Signal<Result>> answers, BackgroundTask task, Runnable checkNoLoss)
            throws IOException {
        List<Result> results = task.await(Signal.all(answers), () -> "for the shared values");
        checkNoLoss.run();
        for (Result result : results) {
            if (result.problem != null) {
                throw result.isDamage ? new DamageException(result.problem) : new IOException(result.problem);
            }
        }
        return results;
    }

    private Signal<Result> inBackground(DiskWork work) {
        Signal<Result> result = new Signal<>();
        tasks.start("shared values on disk", task -> {
            try {
                result.fire(work.run(task));
            } catch (IOException | RuntimeException | Error e) {
                result.fire(
                        new Result(null, List.of(), ErrorText.describeOn(task.node, e), e instanceof DamageException));
            }
        });
        return result;
    }

    private Result write(Write request, BackgroundTask task) throws IOException {
        List<SharedRef> handles = new ArrayList<>();
        List<SavedMember> records = new ArrayList<>(List.of(ValueStreams.asRecord(handles)));
        for (SharedRef value : request.values) {
            // A chare that is not paused may have released it just now.
            SharedCopy.Contents contents = copies.contentsOf(value);
            if (contents != null) {
                handles.add(value);
                records.add(ValueStreams.asRecord(contents.value()));
            }
        }
        MemberCodec codec = request.isOfPhases
                ? MemberCodec.forPhases(
                        task.node.job(),
                        task.node.classLoader(),
                        task.node.settings().maxNestingDepth())
                : ValueStreams.codecOf(task.node);
        Part.Written written = Part.write(
                Path.of(request.draft),
                Part.nameOfSharedValues(task.node.index(), request.round),
                IntStream.range(0, records.size()).toArray(),
                records::get,
                codec,
                task);
        return new Result(written, codec.sharedHandles(), null, false);
    }

    @SuppressWarnings("unchecked") // The first record is the list that write made.
    private Result read(Read request, BackgroundTask task) throws IOException {
        Path folder = Path.of(request.checkpoint);
        MemberCodec codec = ValueStreams.codecOf(task.node);
        Map<Integer, SavedMember> records = new HashMap<>();
        request.part.read(folder, new int[] {0}, codec, task, records::put);
        List<SharedRef> handles = (List<SharedRef>)
                requireNonNull(requireNonNull(records.remove(0)).state());
        Set<SharedRef> missing = Set.copyOf(
                task.await(rpc.askCoordinator(new SharedDirectory.Claim(handles)), () -> "for the shared values"));
        int[] indices = IntStream.rangeClosed(1, handles.size())
                .filter(index -> missing.contains(handles.get(index - 1)))
                .toArray();
        request.part.read(folder, indices, codec, task, records::put);
        for (int index : indices) {
            SharedRef value = handles.get(index - 1);
            copies.install(
                    value,
                    new SharedCopy.Contents(requireNonNull(records.get(index)).state()));
            // Node 0 handles this before the result, which follows on the same link.
            rpc.askCoordinator(new SharedDirectory.Register(value, task.node.index(), null, 0));
        }
        return new Result(null, handles, null, false);
    }

    /**
     * Notes that a stepped array begins at a step, or has gone back to it. This undoes the releases since then. From now on
     * until {@link #onRetired}, a released value is retained for as long as the array could need it.
     */
    public void onLoaded(Id array, long step) {
        directory.onLoaded(array, step);
    }

    /** Notes that all arrays are loaded after this many losses of a node. A value that is still lost then stays lost. */
    public void onStarted(int losses) {
        directory.onStarted(losses);
    }

    /** Notes a checkpoint of a stepped array. Call it before the members go on. */
    public void onSaved(Id array, long step) {
        directory.onSaved(array, step);
    }

    /** Frees the released values that a rollback to {@code oldestStep} or later does not need. */
    public void forgetBefore(Id array, long oldestStep) {
        directory.forgetBefore(array, oldestStep);
    }

    /** Notes that no rollback will start an array again. */
    public void onRetired(Id array) {
        directory.onRetired(array);
    }
}
