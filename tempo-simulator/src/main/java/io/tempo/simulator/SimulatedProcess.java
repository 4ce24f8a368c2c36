package io.tempo.simulator;

import io.tempo.spi.NodeProcess;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.LongConsumer;

/** The process of one simulated node, which a {@code sigterm} fault asks to end. */
final class SimulatedProcess implements NodeProcess {
    /** Ends the node after the given nanoseconds. */
    private final LongConsumer endAfter;

    // Guarded by this.
    private Duration timeout = Duration.ZERO;
    private Runnable onSignal = () -> {};
    private boolean isSignalled;

    SimulatedProcess(LongConsumer endAfter) {
        this.endAfter = endAfter;
    }

    synchronized void signal() {
        if (!isSignalled) {
            isSignalled = true;
            onSignal.run();
            endAfter.accept(TimeUnit.NANOSECONDS.convert(timeout));
        }
    }

    @Override
    public synchronized void listen(Duration timeout, Runnable onSignal, Runnable onSurvival) {
        this.timeout = timeout;
        this.onSignal = onSignal;
    }

    /** Only a job that has closed names threads, and a simulation lets the program go on after that in any case. */
    @Override
    public synchronized void allowExit(List<Thread> finishing) {
        listen(Duration.ZERO, () -> {}, () -> {});
        if (isSignalled) {
            exit();
        }
    }

    @Override
    public void exit() {
        endAfter.accept(0);
    }
}
