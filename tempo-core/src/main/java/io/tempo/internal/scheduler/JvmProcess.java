package io.tempo.internal.scheduler;

import io.tempo.spi.NodeProcess;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** Holds a stop signal back until this JVM's nodes allow the exit, and then passes it to the handler that it had before. */
public final class JvmProcess implements NodeProcess {
    /*
     * A shutdown hook would not do. It also runs for System.exit, and it runs at the same time as the program's own hooks,
     * which close what a step or a drain still needs.
     */

    private static final int EXIT_CODE_OF_SIGTERM = 143;
    private static final Set<JvmProcess> LISTENING = ConcurrentHashMap.newKeySet();
    private static final AtomicBoolean WAS_INTERRUPTED = new AtomicBoolean();

    /** The thread that holds a signal back, if there is one. */
    private static final AtomicReference<@Nullable Thread> STOPPER = new AtomicReference<>();

    static {
        OsSignals.intercept("TERM", JvmProcess::holdBack);
        OsSignals.intercept("INT", passOn -> {
            // Somebody who presses Ctrl-C a second time does not want to wait.
            if (WAS_INTERRUPTED.getAndSet(true)) {
                passOn.run();
            } else {
                holdBack(passOn);
            }
        });
    }

    private volatile CountDownLatch isExitAllowed = new CountDownLatch(1);
    private volatile List<Thread> finishing = List.of();
    private volatile Duration timeout = Duration.ZERO;
    private volatile Runnable onSignal = () -> {};
    private volatile Runnable onSurvival = () -> {};

    @Override
    public void listen(Duration timeout, Runnable onSignal, Runnable onSurvival) {
        this.timeout = timeout;
        this.onSignal = onSignal;
        this.onSurvival = onSurvival;
        isExitAllowed = new CountDownLatch(1);
        LISTENING.add(this);
    }

    @Override
    public void allowExit(List<Thread> finishing) {
        if (LISTENING.remove(this)) {
            this.finishing = finishing;
            isExitAllowed.countDown();
        }
    }

    @Override
    public void exit() {
        allowExit(List.of());
        Thread stopper = STOPPER.get();
        try {
            if (stopper != null) {
                stopper.join();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        System.exit(EXIT_CODE_OF_SIGTERM);
    }

    private static void holdBack(Runnable passOn) {
        // It is no daemon. Otherwise the JVM would exit with 0 as soon as a main that has drained returns.
        Thread stopper = Thread.ofPlatform().name("tempo-stop").daemon(false).unstarted(() -> stopNodes(passOn));
        if (STOPPER.compareAndSet(null, stopper)) {
            try {
                stopper.start();
            } catch (OutOfMemoryError noThread) {
                passOn.run();
            }
        }
    }

    private static void stopNodes(Runnable passOn) {
        long signalNanos = System.nanoTime();
        List<JvmProcess> nodes = List.of();
        try {
            nodes = List.copyOf(LISTENING);
            nodes.forEach(node -> node.onSignal.run());
            for (JvmProcess node : nodes) {
                node.awaitExitAllowed(signalNanos);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } finally {
            passOnAndGoOn(passOn, nodes);
        }
    }

    /** {@code passOn} returns or throws only if the program had a handler of its own, which must get its later signals too. */
    private static void passOnAndGoOn(Runnable passOn, List<JvmProcess> nodes) {
        try {
            passOn.run();
        } finally {
            WAS_INTERRUPTED.set(false);
            STOPPER.set(null);
            nodes.forEach(node -> node.onSurvival.run());
        }
    }

    private void awaitExitAllowed(long signalNanos) throws InterruptedException {
        if (!isExitAllowed.await(TimeUnit.NANOSECONDS.convert(timeLeft(signalNanos)), TimeUnit.NANOSECONDS)) {
            return;
        }
        for (Thread thread : finishing) {
            thread.join(timeLeft(signalNanos));
        }
    }

    private Duration timeLeft(long signalNanos) {
        return timeout.minusNanos(System.nanoTime() - signalNanos);
    }
}
