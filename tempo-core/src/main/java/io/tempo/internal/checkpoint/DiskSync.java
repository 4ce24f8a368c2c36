package io.tempo.internal.checkpoint;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/** Syncs the files and folders of one file system by their paths. */
final class DiskSync {
    private final Disk disk;
    private volatile boolean hasSyncedFolder;

    DiskSync(Disk disk) {
        this.disk = disk;
    }

    void file(Path file) throws IOException {
        // Windows syncs only a file that is open for writing.
        try (FileChannel channel = FileChannel.open(file, StandardOpenOption.WRITE)) {
            disk.sync(channel);
        }
    }

    /**
     * Syncs the names in a folder, where that is possible. Windows cannot open a folder, and some network file systems
     * refuse to sync one. Java does not say why a call has failed, so a failure counts only once the call has worked.
     */
    void folder(Path folder) throws IOException {
        try (FileChannel channel = FileChannel.open(folder)) {
            disk.sync(channel);
            hasSyncedFolder = true;
        } catch (IOException e) {
            if (hasSyncedFolder) {
                throw e;
            }
        }
    }
}
