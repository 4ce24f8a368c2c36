package io.tempo.internal.checkpoint;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The folder that holds one array's checkpoints. Only node 0 uses it, under a lock.
 *
 * <p>A checkpoint is written into a draft folder, which is renamed atomically once all its files are synced. Each draft
 * has a new name, so a node that the job counts as lost, but that is still writing, cannot damage a later draft.
 *
 * <p>Some file systems cannot rename a folder, and Windows cannot while a program has one of its files open. The files are
 * then moved one by one, and a marker file hides the checkpoint until it is complete.
 */
public final class CheckpointStore implements Closeable {
    private static final Pattern CHECKPOINT = Pattern.compile("checkpoint-(\\d{1,18})");
    private static final Pattern DRAFT = Pattern.compile("draft-[0-9a-f]{16}");
    private static final String MARKER_PREFIX = "incomplete-";
    private static final Pattern MARKER = Pattern.compile(MARKER_PREFIX + CHECKPOINT.pattern());

    /** NFS and FUSE keep a deleted file under such a name for as long as it is open. */
    private static final Pattern DELETED_BUT_OPEN = Pattern.compile("\\.(nfs|fuse_hidden)[0-9a-f]+");

    public final Path folder;
    private final FolderLock lock;
    private final DiskSync sync;
    private final Consumer<String> warn;

    /** @throws IOException also if another job is using the folder */
    public CheckpointStore(Path folder, Disk disk, Consumer<String> warn) throws IOException {
        this.folder = Files.createDirectories(folder.toAbsolutePath().normalize());
        this.sync = new DiskSync(disk);
        this.warn = warn;
        this.lock = new FolderLock(this.folder, warn);
    }

    public List<Path> newestFirst() throws IOException {
        return entries(folder, CHECKPOINT).stream()
                .filter(checkpoint -> !Files.exists(markerOf(checkpoint)))
                .sorted(Comparator.comparingLong(CheckpointStore::stepOf).reversed())
                .toList();
    }

    public static Path checkpointAt(Path folder, long step) {
        return folder.resolve(String.format(Locale.ROOT, "checkpoint-%09d", step));
    }

    private static long stepOf(Path checkpoint) {
        return Long.parseLong(
                CHECKPOINT.matcher(checkpoint.getFileName().toString()).replaceFirst("$1"));
    }

    private static List<Path> entries(Path parent, Pattern name) throws IOException {
        try (Stream<Path> all = Files.list(parent)) {
            return all.filter(entry ->
                            name.matcher(entry.getFileName().toString()).matches())
                    .toList();
        }
    }

    private Path markerOf(Path checkpoint) {
        return folder.resolve(MARKER_PREFIX + checkpoint.getFileName());
    }

    /** Deletes earlier drafts to free their space, and makes an empty one. */
    public Path newDraft() throws IOException {
        lock.confirm();
        discardAll(unfinished());
        return Files.createDirectory(folder.resolve("draft-"
                + HexFormat.of().toHexDigits(ThreadLocalRandom.current().nextLong())));
    }

    /** Cleans up after a failed save. It does nothing if the drafts may be another job's. */
    public void discardDrafts() throws IOException {
        if (lock.isHeld()) {
            discardAll(unfinished());
        }
    }

    private List<Path> unfinished() throws IOException {
        return Stream.concat(
                        entries(folder, DRAFT).stream(),
                        entries(folder, MARKER).stream()
                                .map(marker -> folder.resolve(
                                        marker.getFileName().toString().substring(MARKER_PREFIX.length()))))
                .toList();
    }

    /** Turns a draft whose parts are synced into a checkpoint, and returns that. */
    public Path commit(Path draft, Manifest manifest) throws IOException {
        for (Part part : manifest.parts()) {
            if (!Files.exists(draft.resolve(part.file()))) {
                throw new IOException("node 0 cannot see " + part.file() + ", which another node wrote");
            }
        }
        Files.write(draft.resolve(Manifest.FILE), manifest.toBytes());
        sync.file(draft.resolve(Manifest.FILE));
        sync.folder(draft);
        lock.confirm();
        Path checkpoint = checkpointAt(folder, manifest.step());
        // An existing checkpoint of this step is damaged, or the job would have resumed from it.
        discard(checkpoint);
        try {
            Files.move(draft, checkpoint, StandardCopyOption.ATOMIC_MOVE);
        } catch (FileSystemException noAtomicRename) {
            moveOneByOne(draft, checkpoint, manifest);
        }
        sync.folder(folder);
        return checkpoint;
    }

    private void moveOneByOne(Path draft, Path checkpoint, Manifest manifest) throws IOException {
        Files.createFile(markerOf(checkpoint));
        sync.folder(folder);
        Files.createDirectory(checkpoint);
        for (Part part : manifest.parts()) {
            moveOrCopy(draft.resolve(part.file()), checkpoint.resolve(part.file()));
        }
        moveOrCopy(draft.resolve(Manifest.FILE), checkpoint.resolve(Manifest.FILE));
        sync.folder(checkpoint);
        Files.delete(markerOf(checkpoint));
        discardAll(List.of(draft));
    }

    private void moveOrCopy(Path source, Path target) throws IOException {
        try {
            Files.move(source, target, StandardCopyOption.ATOMIC_MOVE);
        } catch (FileSystemException noAtomicRename) {
            Files.copy(source, target);
            sync.file(target);
        }
    }

    /** Replaces the {@link CutFile}. */
    public void writeCuts(List<List<Cut>> groups) throws IOException {
        lock.confirm();
        CutFile.write(folder, groups, sync);
    }

    public void keepOnly(Path newest, @Nullable Path before) throws IOException {
        lock.confirm();
        discardAll(entries(folder, CHECKPOINT).stream()
                .filter(checkpoint -> !checkpoint.equals(newest) && !checkpoint.equals(before))
                .toList());
    }

    /** Only warns of what cannot be deleted, such as an open file on Windows. The next checkpoint tries again. */
    private void discardAll(List<Path> checkpoints) {
        for (Path checkpoint : checkpoints) {
            try {
                discard(checkpoint);
            } catch (IOException e) {
                warn.accept(checkpoint + " cannot be deleted yet: " + e);
            }
        }
    }

    /** Deletes only the files that Tempo writes. If the folder holds other files too, it is moved aside. */
    private void discard(Path checkpoint) throws IOException {
        if (Files.isDirectory(checkpoint, LinkOption.NOFOLLOW_LINKS)) {
            Files.deleteIfExists(checkpoint.resolve(Manifest.FILE));
            for (Path part : entries(checkpoint, Part.NAME)) {
                Files.delete(part);
            }
        }
        try {
            Files.deleteIfExists(checkpoint);
        } catch (DirectoryNotEmptyException e) {
            if (!holdsOtherFiles(checkpoint)) {
                throw e;
            }
            moveAside(checkpoint);
        }
        Files.deleteIfExists(markerOf(checkpoint));
    }

    /** A file of Tempo's that is deleted but still open can keep a folder from being empty too. */
    private static boolean holdsOtherFiles(Path checkpoint) throws IOException {
        try (Stream<Path> all = Files.list(checkpoint)) {
            return all.map(entry -> entry.getFileName().toString())
                    .anyMatch(name -> !name.equals(Manifest.FILE)
                            && !Part.NAME.matcher(name).matches()
                            && !DELETED_BUT_OPEN.matcher(name).matches());
        }
    }

    private void moveAside(Path checkpoint) throws IOException {
        Path aside = Files.createTempDirectory(folder, "left-in-");
        try {
            Files.move(checkpoint, aside.resolve(checkpoint.getFileName()));
        } catch (IOException e) {
            Files.delete(aside);
            throw e;
        }
    }

    @Override
    public void close() throws IOException {
        lock.close();
    }
}
