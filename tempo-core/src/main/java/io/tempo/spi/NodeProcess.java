package io.tempo.spi;

import io.tempo.internal.scheduler.JvmProcess;
import java.time.Duration;
import java.util.List;

/**
 * The process that a node runs in, which a <i>stop signal</i> asks to end: SIGTERM or SIGINT. Any thread may call it.
 */
public interface NodeProcess {
    /** For a node inside an application. It hears of no signal, and never ends the process. */
    NodeProcess HOSTED = new NodeProcess() {
        @Override
        public void listen(Duration timeout, Runnable onSignal, Runnable onSurvival) {}

        @Override
        public void allowExit(List<Thread> finishing) {}

        @Override
        public void exit() {}
    };

    /** Returns this JVM, for one node. If the JVM holds several such nodes, a stop signal waits for all of them. */
    static NodeProcess ofThisJvm() {
        return new JvmProcess();
    }

    /**
     * From now on, a stop signal first runs {@code onSignal}, which must not block. The process then stays until
     * {@link #allowExit} is called, but for no longer than {@code timeout}. If the program has its own handler of the signal,
     * and that returns, {@code onSurvival} runs. It must not block either, and may call this method again.
     */
    void listen(Duration timeout, Runnable onSignal, Runnable onSurvival);

    /**
     * Stops listening. If a stop signal has come, the process ends once these threads of the program have ended. It does
     * not block, and only the first call after {@link #listen} counts.
     */
    void allowExit(List<Thread> finishing);

    /** Ends the process as SIGTERM does, even if no signal has come. It may never return. */
    void exit();
}
