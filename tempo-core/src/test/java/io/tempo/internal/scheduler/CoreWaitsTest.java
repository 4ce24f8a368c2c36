package io.tempo.internal.scheduler;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.tempo.spi.CoreWaitListener;
import io.tempo.spi.Scheduler;
import io.tempo.spi.Strand;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Each bound comes from the clock or the kernel's own count in the same run, so a busy host changes no verdict. */
class CoreWaitsTest {
    private static final long MILLI = 1_000_000;
    private static final int ROUNDS = 50;
    private static final int CORES = Runtime.getRuntime().availableProcessors();

    private final Scheduler scheduler = Scheduler.onVirtualThreads(Instant.now());
    private final List<Span> queued = new CopyOnWriteArrayList<>();
    private final List<Span> preempted = new CopyOnWriteArrayList<>();
    private volatile boolean isOver;

    private record Span(String thread, long startNanos, long endNanos) {}

    @BeforeEach
    void listen() {
        scheduler.reportCoreWaitsTo(new CoreWaitListener() {
            @Override
            public void waitedForCore(long startNanos, long endNanos) {
                queued.add(new Span(Thread.currentThread().getName(), startNanos, endNanos));
            }

            @Override
            public void wasPreempted(long startNanos, long endNanos) {
                preempted.add(new Span(Thread.currentThread().getName(), startNanos, endNanos));
            }
        });
    }

    @AfterEach
    void close() {
        isOver = true;
        scheduler.close();
    }

    private void keepBusy(Thread.Builder kind, int threads) throws InterruptedException {
        CountDownLatch running = new CountDownLatch(threads);
        for (int thread = 0; thread < threads; thread++) {
            kind.start(() -> {
                running.countDown();
                while (!isOver) {
                    Thread.onSpinWait();
                }
            });
        }
        running.await();
    }

    private void occupyCarriers() throws InterruptedException {
        keepBusy(Thread.ofVirtual(), Integer.getInteger("jdk.virtualThreadScheduler.parallelism", CORES));
    }

    private long resultOf(String name, Callable<Long> task) {
        FutureTask<Long> result = new FutureTask<>(task);
        scheduler.newStrand(name, result).start();
        return assertDoesNotThrow(() -> result.get());
    }

    /** Frees the carriers a little after {@code makeReady}, and checks that the strand's wait is the time between. */
    private void assertQueuesFrom(Runnable makeReady, FutureTask<Long> timeOfRunning) throws Exception {
        occupyCarriers();
        long beforeNanos = scheduler.nowNanos();
        makeReady.run();
        long afterNanos = scheduler.nowNanos();
        Thread.sleep(5);
        long freedNanos = scheduler.nowNanos();
        isOver = true;
        long runningNanos = timeOfRunning.get();
        assumeTrue(runningNanos > freedNanos, "The JDK had a spare carrier.");
        assertThat(queued.getLast().startNanos).isBetween(beforeNanos, afterNanos);
        assertThat(queued.getLast().endNanos).isBetween(freedNanos, runningNanos);
    }

    @Test
    void aStrandQueuesFromItsStart() throws Exception {
        FutureTask<Long> task = new FutureTask<>(scheduler::eventNanos);
        assertQueuesFrom(scheduler.newStrand("late", task)::start, task);
    }

    @Test
    void aStrandQueuesFromItsWakeAndNotFromItsPark() throws Exception {
        Strand[] own = new Strand[1];
        FutureTask<Long> task = new FutureTask<>(() -> {
            own[0].park(() -> "for the test", Scheduler.NO_DEADLINE);
            return scheduler.nowNanos();
        });
        own[0] = scheduler.newStrand("woken", task);
        own[0].start();
        while (own[0].waiting() == null) {
            Thread.sleep(1);
        }
        assertQueuesFrom(own[0]::wake, task);
    }

    @Test
    void aTimedWaitQueuesOnlyFromItsDeadline() {
        long deadlineNanos = scheduler.nowNanos() + 10 * MILLI;
        Strand strand = scheduler.borrowedStrand();
        while (scheduler.nowNanos() < deadlineNanos) {
            strand.park(() -> "for the deadline", deadlineNanos);
        }
        assertThat(queued).allSatisfy(span -> assertThat(span.startNanos).isGreaterThanOrEqualTo(deadlineNanos));
    }

    private static long kernelDelayNanos() throws Exception {
        return Long.parseLong(
                Files.readString(Path.of("/proc/thread-self/schedstat")).split(" ", -1)[1]);
    }

    /** Computes until the kernel has kept the carrier waiting for 20 ms, and returns a bound on that wait. */
    private long computeUntilPreempted() throws Exception {
        long outerNanos = kernelDelayNanos();
        scheduler.eventNanos();
        long innerNanos = kernelDelayNanos();
        while (kernelDelayNanos() - innerNanos < 20 * MILLI) {
            Thread.onSpinWait();
        }
        scheduler.eventNanos();
        return kernelDelayNanos() - outerNanos;
    }

    private long preemptedNanosOf(String thread) {
        return preempted.stream()
                .filter(span -> span.thread.equals(thread))
                .mapToLong(span -> span.endNanos - span.startNanos)
                .sum();
    }

    @Test
    void preemptionIsWhatTheKernelCountsAndASleepIsNone() throws Exception {
        assumeTrue(RunQueueDelay.IS_KNOWN);
        keepBusy(Thread.ofPlatform().daemon(), 3 * CORES);
        // The first round only loads classes, which can move a thread to another carrier.
        resultOf("first", this::computeUntilPreempted);

        // A pause of the JVM can spoil a round, so each part goes on until one is undisturbed.
        assertThat(IntStream.range(0, ROUNDS).mapToObj(round -> "busy " + round).anyMatch(name -> {
                    long mostNanos = resultOf(name, this::computeUntilPreempted);
                    assertThat(preemptedNanosOf(name)).isLessThanOrEqualTo(mostNanos);
                    return preemptedNanosOf(name) > 15 * MILLI;
                }))
                .as("%s", preempted)
                .isTrue();
        assertThat(IntStream.range(0, ROUNDS)
                        .mapToObj(round -> "asleep " + round)
                        .anyMatch(name -> {
                            long awakeNanos = resultOf(name, this::sleep);
                            return preemptedNanosOf(name) <= awakeNanos;
                        }))
                .as("%s", preempted)
                .isTrue();
    }

    /** Returns how much longer the stretch was than the sleep. */
    private long sleep() throws InterruptedException {
        long startNanos = scheduler.eventNanos();
        Thread.sleep(100);
        return scheduler.eventNanos() - startNanos - 100 * MILLI;
    }
}
