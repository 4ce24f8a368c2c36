package io.tempo.pekko.internal.wire;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class HeapMonitorTest {
    private long freeBytes = 1000;
    private final HeapMonitor monitor = new HeapMonitor(1000, () -> freeBytes);

    @Test
    void aHeapThatIsOnlyFilledWithGarbageIsNotFull() {
        // A strong reference keeps the JVM from clearing the soft one.
        Object kept = monitor.softReference.get();
        freeBytes = 0;

        assertThat(monitor.isFull()).isFalse();
        assertThat(monitor.softReference.get()).isSameAs(kept);
    }

    @Test
    void aHeapThatRanOutIsFullUntilATenthOfItIsFreed() {
        List<Boolean> states = new ArrayList<>();
        monitor.addListener(states::add);

        monitor.softReference.clear();
        for (long free : new long[] {400, 300, 399, 400}) {
            freeBytes = free;
            monitor.renewIfFreed();
            monitor.report();
        }

        assertThat(states).containsExactly(true, true, true, false);
        assertThat(monitor.softReference.get()).isNotNull();
    }

    @Test
    void aFullHeapIsReportedWhileCollectionsHoldUpTheMeasurement() throws InterruptedException {
        Semaphore heapLock = new Semaphore(0);
        CountDownLatch reports = new CountDownLatch(2);
        try (HeapMonitor heldUp = new HeapMonitor(1000, () -> {
            heapLock.acquireUninterruptibly();
            heapLock.release();
            return 0;
        })) {
            heldUp.addListener(isFull -> {
                if (isFull) {
                    reports.countDown();
                }
            });
            heldUp.softReference.clear();
            heldUp.start();

            assertThat(reports.await(30, TimeUnit.SECONDS)).isTrue();
        } finally {
            heapLock.release();
        }
    }

    @Test
    void oneAllocationThatWasTooLargeDoesNotMakeAHeapFull() {
        monitor.softReference.clear();
        freeBytes = 500;

        assertThat(monitor.isFull()).isFalse();
    }
}
