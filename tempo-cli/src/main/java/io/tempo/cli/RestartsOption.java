package io.tempo.cli;

import com.typesafe.config.Config;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** The option {@code --restarts}. The script {@code bin/tempo} does the restarting, and this is node 0's part in it. */
final class RestartsOption {
    /** The script sets this to the path of a file. If that file outlasts the JVM, the JVM has died and not exited. */
    private static final String RUNNING_FILE = "io.tempo.running-file";

    /** The script sets this to its own process id. */
    private static final String SCRIPT_PID = "io.tempo.script-pid";

    private static final long WATCH_PERIOD_NANOS = 500_000_000;

    @Option(
            names = "--restarts",
            paramLabel = "N",
            description = "If node 0 dies, start the job again from its newest checkpoint, up to N times.",
            scope = ScopeType.INHERIT)
    private int restarts;

    /** Checks the option against the job's settings, and tells the script that a death from now on is worth a restart. */
    void apply(Config settings) throws IOException {
        if (restarts < 0) {
            throw new UsageException("--restarts must be 0 or more, but is " + restarts + ".");
        }
        if (restarts == 0) {
            return;
        }
        if (settings.getString("tempo.checkpoint.directory").isEmpty()) {
            throw new UsageException("--restarts needs tempo.checkpoint.directory, which is not set.");
        }
        String running = System.getProperty(RUNNING_FILE);
        if (running == null) {
            throw new UsageException("--restarts works only through the script bin/tempo.");
        }
        Files.createFile(Path.of(running)).toFile().deleteOnExit();
        // This watches for a new parent, since ProcessHandle.onExit would wait until the script's own parent has
        // collected
        // its exit code.
        Optional<Long> script = Optional.of(Long.getLong(SCRIPT_PID));
        BooleanSupplier isScriptRunning =
                () -> ProcessHandle.current().parent().map(ProcessHandle::pid).equals(script);
        Runnable exit = () -> System.exit(ExitCode.SOFTWARE);
        Thread.ofPlatform().name("tempo-script-watch").daemon().start(() -> exitWithScript(isScriptRunning, exit));
    }

    /** Whoever kills the command means the job, and knows only the script's process id. */
    static void exitWithScript(BooleanSupplier isScriptRunning, Runnable exit) {
        while (true) {
            try {
                if (!isScriptRunning.getAsBoolean()) {
                    exit.run();
                    return;
                }
            } catch (OutOfMemoryError heapIsFull) {
                // The job can outlast a full heap, so this thread must too.
            }
            LockSupport.parkNanos(WATCH_PERIOD_NANOS);
        }
    }
}
