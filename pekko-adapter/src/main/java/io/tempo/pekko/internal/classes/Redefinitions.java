package io.tempo.pekko.internal.classes;

import java.io.IOException;
import java.net.URL;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Warns when JShell changes a class that a worker has fetched. If only the bodies of methods change, JShell patches the class
 * in place and keeps its name, so the worker goes on with the old code. JShell tells nobody of that, so this polls.
 * Only the executor's thread uses it.
 */
final class Redefinitions {
    private static final long POLL_MILLIS = 100;

    private final ScheduledExecutorService executor;
    private final Consumer<String> warn;
    private final Map<String, Served> served = new HashMap<>();
    private @Nullable Future<?> polling;

    @SuppressWarnings("ArrayRecordComponent") // Nobody compares these.
    private record Served(URL url, byte[] content) {
        boolean hasChanged() {
            try {
                return !Arrays.equals(content, ProgramFiles.contentOf(url));
            } catch (IOException gone) {
                return true;
            }
        }
    }

    Redefinitions(ScheduledExecutorService executor, Consumer<String> warn) {
        this.executor = executor;
        this.warn = warn;
    }

    void watch(String name, URL url, byte[] content) {
        if (url.getProtocol().equals("jshell")) {
            served.putIfAbsent(name, new Served(url, content));
            if (polling == null) {
                polling = executor.scheduleWithFixedDelay(this::poll, POLL_MILLIS, POLL_MILLIS, TimeUnit.MILLISECONDS);
            }
        }
    }

    private void poll() {
        if (served.values().removeIf(Served::hasChanged)) {
            warn.accept("JShell has changed code that a worker has already fetched, and the worker still runs the old"
                    + " code. Close the job and start another. A running job follows such changes under"
                    + " `jshell --execution local -J--add-modules=jdk.unsupported`.");
        }
    }
}
