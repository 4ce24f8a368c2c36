package io.tempo.pekko.internal.join;

import io.tempo.pekko.internal.config.ClusterSettings;
import io.tempo.pekko.internal.config.Endpoint;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Collection;
import java.util.HashSet;
import java.util.OptionalInt;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Keeps in a file how many live workers would outlast node 0, so that a restarted node 0 knows how many to wait for. It does
 * nothing unless the job has a seed and {@code --restarts}. Any thread may call it.
 */
public final class WorkerCountFile {
    /** {@code bin/tempo --restarts} sets this system property to a path that is new for each command. */
    static final String PATH = "io.tempo.worker-count-file";

    private final ClusterSettings settings;
    private final @Nullable Path file;
    private final Set<Endpoint> workers = new HashSet<>();

    public WorkerCountFile(ClusterSettings settings) {
        this.settings = settings;
        file = settings.seed != null && settings.config.hasPath(PATH) ? Path.of(settings.config.getString(PATH)) : null;
    }

    /** Returns none unless an earlier node 0 has died in a running job. */
    OptionalInt read() {
        try {
            return file != null && Files.exists(file)
                    ? OptionalInt.of(Integer.parseInt(Files.readString(file)))
                    : OptionalInt.empty();
        } catch (IOException | NumberFormatException e) {
            warn(e);
            return OptionalInt.empty();
        }
    }

    synchronized void add(Collection<Endpoint> admitted) {
        workers.addAll(admitted);
        write();
    }

    synchronized void remove(Endpoint gone) {
        if (workers.remove(gone)) {
            write();
        }
    }

    private void write() {
        try {
            if (file != null) {
                Path next = Files.writeString(Path.of(file + ".new"), Integer.toString(workers.size()));
                Files.move(next, file, StandardCopyOption.ATOMIC_MOVE);
            }
        } catch (IOException e) {
            warn(e);
        }
    }

    /** Call it when the job ends, so that the program's next job does not take itself for a restart. */
    public synchronized void delete() {
        workers.clear();
        try {
            if (file != null) {
                Files.deleteIfExists(file);
            }
        } catch (IOException e) {
            warn(e);
        }
    }

    private void warn(Exception problem) {
        settings.warn("A restart may wait for workers that are gone, since " + file + " cannot be used: " + problem);
    }
}
