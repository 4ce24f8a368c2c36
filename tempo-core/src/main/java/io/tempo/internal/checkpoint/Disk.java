package io.tempo.internal.checkpoint;

import java.io.IOException;
import java.nio.channels.FileChannel;

/**
 * The points at which checkpoint code waits for the disk. In a simulation they take virtual time, and a node can be
 * killed at each.
 */
public interface Disk {
    /** Reports that this many bytes were read or written. It throws if the job is closing. */
    void moved(long bytes);

    /** Returns once what was written to a file or a folder would survive a loss of power. */
    void sync(FileChannel channel) throws IOException;
}
