package io.tempo.internal.checkpoint;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.ThreadLocalRandom;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The folder that holds one array's checkpoints. Only node 0 uses it, under a lock.
 *
 * <p>A checkpoint is written into a draft folder, which is renamed atomically once all its files are synced. Each draft
 * has a new name, so a node that the job counts as lost, but that is still writing, cannot damage a later draft.
 */
public final class CheckpointStore implements Closeable {
    private static final Pattern CHECKPOINT = Pattern.compile("checkpoint-(\\d{1,18})");
    private static final Pattern DRAFT = Pattern.compile("draft-[0-9a-f]{16}");

    public final Path folder;
    private final FolderLock lock;
    private final Disk disk;

    /** @throws IOException also if another job is using the folder */
    public CheckpointStore(Path folder, Disk disk) throws IOException {
        this.folder = Files.createDirectories(folder.toAbsolutePath().normalize());
        this.disk = disk;
        this.lock = new FolderLock(this.folder);
    }

    public List<Path> newestFirst() throws IOException {
        return entries(folder, CHECKPOINT).stream()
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

    /** Deletes earlier drafts to free their space, and makes an empty one. */
    public Path newDraft() throws IOException {
        discardDrafts();
        return Files.createDirectory(folder.resolve("draft-"
                + HexFormat.of().toHexDigits(ThreadLocalRandom.current().nextLong())));
    }

    public void discardDrafts() throws IOException {
        for (Path draft : entries(folder, DRAFT)) {
            discard(draft);
        }
    }

    /** Turns a draft whose parts are synced into a checkpoint, and returns that. */
    public Path commit(Path draft, Manifest manifest) throws IOException {
        for (Part part : manifest.parts()) {
            if (!Files.exists(draft.resolve(part.file()))) {
                throw new IOException("node 0 cannot see " + part.file() + ", which another node wrote");
            }
        }
        Files.write(draft.resolve(Manifest.FILE), manifest.toBytes());
        disk.sync(draft.resolve(Manifest.FILE));
        disk.sync(draft);
        Path checkpoint = checkpointAt(folder, manifest.step());
        // An existing checkpoint of this step is damaged, or the job would have resumed from it.
        if (Files.exists(checkpoint)) {
            discard(checkpoint);
        }
        Files.move(draft, checkpoint, StandardCopyOption.ATOMIC_MOVE);
        disk.sync(folder);
        return checkpoint;
    }

    public void keepOnly(Path newest, @Nullable Path before) throws IOException {
        for (Path checkpoint : entries(folder, CHECKPOINT)) {
            if (!checkpoint.equals(newest) && !checkpoint.equals(before)) {
                discard(checkpoint);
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
            Files.delete(checkpoint);
        } catch (DirectoryNotEmptyException e) {
            Files.move(checkpoint, Files.createTempDirectory(folder, "left-in-").resolve(checkpoint.getFileName()));
        }
    }

    @Override
    public void close() throws IOException {
        lock.close();
    }
}
