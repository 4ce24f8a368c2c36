package io.tempo.internal.checkpoint;

import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.function.Consumer;

/** Keeps all other jobs, in this process or another, from writing to a folder. */
final class FolderLock implements Closeable {
    /*
     * A job first creates its OwnerFile, which fails if a job of the same JVM has it. That must come first, because closing
     * any descriptor of the lock file would drop the whole process's POSIX lock on it. Then it locks the lock file against
     * other processes. If the file system has no locks, it looks for an owner that still runs on this host instead.
     *
     * An owner on another host may be running or dead, and a dead one must not block a resume. Some file systems also
     * grant a lock to one process on each host. So two jobs can get in, and confirm() decides between them: the first to
     * write deletes the other's owner file.
     */

    private static final String LOCK_FILE = "lock";

    private final Path folder;
    private final OwnerFile owner;
    private final FileChannel channel;

    /** @throws IOException also if another job is using the folder */
    FolderLock(Path folder, Consumer<String> warn) throws IOException {
        this.folder = folder;
        this.owner = OwnerFile.ofThisProcess(folder);
        try {
            Files.createFile(owner.in(folder));
        } catch (FileAlreadyExistsException ofThisJvm) {
            throw inUse();
        }
        FileChannel opened = null;
        try {
            opened = FileChannel.open(folder.resolve(LOCK_FILE), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
            lock(opened, warn);
            channel = opened;
        } catch (IOException | RuntimeException | Error e) {
            try (FileChannel closing = opened) {
                throw e;
            } finally {
                Files.deleteIfExists(owner.in(folder));
            }
        }
    }

    private void lock(FileChannel file, Consumer<String> warn) throws IOException {
        boolean isOurs;
        try {
            isOurs = file.tryLock() != null;
        } catch (OverlappingFileLockException heldInThisJvm) {
            isOurs = false;
        } catch (IOException | UnsupportedOperationException noLocks) {
            isOurs = owner.othersIn(folder).stream()
                    .noneMatch(other -> other.folderHash() == owner.folderHash() && other.runsOnThisHost());
            if (isOurs) {
                warn.accept("files in tempo.checkpoint.directory cannot be locked (" + noLocks.getMessage()
                        + "). If a job on another host uses that folder too, the first of the two to save a checkpoint"
                        + " keeps it, and the other fails.");
            }
        }
        if (!isOurs) {
            throw inUse();
        }
    }

    private static IOException inUse() {
        return new IOException("another job is using it");
    }

    /** Throws if another job has taken the folder over, and otherwise shuts all others out. Call it before each change. */
    synchronized void confirm() throws IOException {
        if (!channel.isOpen()) {
            return;
        }
        checkOwner();
        for (OwnerFile other : owner.othersIn(folder)) {
            Files.deleteIfExists(other.in(folder));
        }
        // Each job deletes and then looks again. So of two that do this at once, at most one goes on.
        checkOwner();
    }

    boolean isHeld() {
        // If the lock file is gone too, the user has emptied the folder.
        return !Files.notExists(owner.in(folder)) || !Files.exists(folder.resolve(LOCK_FILE));
    }

    private void checkOwner() throws IOException {
        if (!isHeld()) {
            throw new IOException("another job has taken the folder over");
        }
    }

    @Override
    public synchronized void close() throws IOException {
        if (channel.isOpen()) {
            try {
                channel.close();
            } finally {
                Files.deleteIfExists(owner.in(folder));
            }
        }
    }
}
