package io.tempo.internal.scheduler;

import static org.assertj.core.api.Assertions.assertThat;

import io.tempo.spi.Scheduler;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.locks.ReentrantLock;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** The oracle is the processor time that the JVM reports for the carriers, so a busy host changes no verdict. */
class ComputeTimerTest {
    private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();
    private static final long WORK_NANOS = 5_000_000;

    @AutoClose
    private final Scheduler scheduler = Scheduler.onVirtualThreads(Instant.now());

    /** Uses that much processor time. A virtual thread keeps its carrier while it computes. */
    private static void compute() {
        String self = Thread.currentThread().toString();
        long carrier = Arrays.stream(THREADS.getThreadInfo(THREADS.getAllThreadIds()))
                .filter(thread -> thread != null && self.endsWith("@" + thread.getThreadName()))
                .findFirst()
                .orElseThrow()
                .getThreadId();
        for (long start = THREADS.getThreadCpuTime(carrier); THREADS.getThreadCpuTime(carrier) - start < WORK_NANOS; ) {
            Thread.onSpinWait();
        }
    }

    /** Returns what the timers of some threads measure. The first round only loads classes. */
    private List<Long> measure(int threads, Callable<?> stretch) throws Exception {
        List<Long> measured = new ArrayList<>();
        try (ExecutorService executor = Executors.newVirtualThreadPerTaskExecutor()) {
            List<Future<Long>> futures = new ArrayList<>();
            while (futures.size() < threads) {
                futures.add(executor.submit(() -> {
                    ComputeTimer timer = ComputeTimer.of(scheduler);
                    long nanos = 0;
                    for (int round = 0; round < 2; round++) {
                        timer.start();
                        stretch.call();
                        nanos = timer.stop();
                    }
                    return nanos;
                }));
            }
            for (Future<Long> future : futures) {
                measured.add(future.get());
            }
        }
        return measured;
    }

    @Test
    void computingCountsAndTheSleepAfterItDoesNot() throws Exception {
        assertThat(measure(1, () -> {
                    compute();
                    Thread.sleep(Duration.ofNanos(20 * WORK_NANOS));
                    return null;
                }))
                .allSatisfy(nanos -> assertThat(nanos).isBetween(WORK_NANOS, 3 * WORK_NANOS));
    }

    @Test
    void threadsThatQueueForALockAndForCarriersAreChargedOnlyOnce() throws Exception {
        int threads = 16;
        ReentrantLock lock = new ReentrantLock(true);
        List<Long> measured = measure(threads, () -> {
            lock.lock();
            try {
                compute();
            } finally {
                lock.unlock();
            }
            return null;
        });
        assertThat(measured.stream().mapToLong(Long::longValue).sum())
                .isBetween(threads * WORK_NANOS / 2, 2L * threads * WORK_NANOS);
    }
}
