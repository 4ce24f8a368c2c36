package io.tempo.internal.checkpoint;

import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/** Keeps all other jobs, in this process or another, out of a folder. */
final class FolderLock implements Closeable {
    /*
     * Closing any descriptor of a file drops the process's POSIX lock on it. So a job must not even open the lock file
     * while another job in this JVM holds it. To detect such a job, it first takes a shared lock on the folder itself.
     * A shared lock keeps no other process out, but the JVM grants it only once, whatever the path or the class loader.
     */

    private final FileChannel withinJvm;
    private final FileChannel betweenProcesses;

    /** @throws IOException also if another job is using the folder */
    FolderLock(Path folder) throws IOException {
        withinJvm = lock(folder, true, StandardOpenOption.READ);
        try {
            betweenProcesses = lock(folder.resolve("lock"), false, StandardOpenOption.CREATE, StandardOpenOption.WRITE);
        } catch (IOException | RuntimeException | Error e) {
            withinJvm.close();
            throw e;
        }
    }

    private static FileChannel lock(Path path, boolean isShared, OpenOption... options) throws IOException {
        FileChannel channel = FileChannel.open(path, options);
        boolean isOurs = false;
        try {
            isOurs = channel.tryLock(0, Long.MAX_VALUE, isShared) != null;
        } catch (OverlappingFileLockException heldInThisJvm) {
            isOurs = false;
        } finally {
            if (!isOurs) {
                channel.close();
            }
        }
        if (!isOurs) {
            throw new IOException("another job is using it");
        }
        return channel;
    }

    @Override
    public void close() throws IOException {
        try (withinJvm) {
            betweenProcesses.close();
        }
    }
}
