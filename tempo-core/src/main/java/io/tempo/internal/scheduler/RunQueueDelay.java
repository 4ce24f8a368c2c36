package io.tempo.internal.scheduler;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The time for which Linux has kept one platform thread in a run queue, ready but without a core. It leaves out all time
 * in which the thread slept or was blocked. Only code that runs on that thread may read it, so it needs no lock.
 */
final class RunQueueDelay {
    /** It holds three numbers, and the second is the delay in nanoseconds. It stays that of the thread which opened it. */
    private static final File SCHEDSTAT = new File("/proc/thread-self/schedstat");

    /** Before JDK 23, a virtual thread that reads a file makes the JDK add a carrier, which would change the run. */
    static final boolean IS_KNOWN = Runtime.version().feature() >= 23 && SCHEDSTAT.canRead();

    private static final long UNDISTURBED_NANOS = 100_000;
    private static final int MOST_ATTEMPTS = 3;
    private static final long FORGOTTEN_AFTER_NANOS = TimeUnit.MINUTES.toNanos(1);
    private static final Map<String, RunQueueDelay> BY_THREAD = new ConcurrentHashMap<>();

    private final byte[] text = new byte[64];
    private volatile long readAtNanos = System.nanoTime() - FORGOTTEN_AFTER_NANOS / 2;
    private long totalNanos;
    private long processorNanos;

    /** It is not a channel, since an interrupt would close that. */
    private @Nullable RandomAccessFile file;

    private RunQueueDelay() {}

    /** Returns that of the caller's carrier, or the caller's own if it is a platform thread. */
    static RunQueueDelay ofCaller() {
        while (true) {
            Thread caller = Thread.currentThread();
            String name = caller.isVirtual() ? CarrierTime.nameOfCarrier(caller) : "#" + caller.threadId();
            RunQueueDelay known = BY_THREAD.get(name);
            if (known != null) {
                return known;
            }
            // Threads come and go. The collector closes the file of one that is forgotten.
            BY_THREAD.values().removeIf(delay -> System.nanoTime() - delay.readAtNanos > FORGOTTEN_AFTER_NANOS);
            // These calls may wait for a lock, and so move the caller to another carrier. That is why it looks again.
            CarrierTime.totalNanos();
            BY_THREAD.putIfAbsent(name, new RunQueueDelay());
        }
    }

    /** Returns the time of the last reading, by {@link System#nanoTime}. Any thread may ask. */
    long readAtNanos() {
        return readAtNanos;
    }

    /** Returns how much delay since the last reading has held up running code. It is zero or less if that is not known. */
    long read() {
        boolean isCarrier = Thread.currentThread().isVirtual();
        long fromNanos = readAtNanos;
        long usedBeforeNanos = processorNanos;
        long delayNanos = 0;
        long beganNanos;
        long endedNanos = System.nanoTime();
        int attempts = 0;
        // Linux often preempts a thread in these very calls, and then the delay could lie on either side of the
        // reading.
        do {
            beganNanos = endedNanos;
            processorNanos = isCarrier ? CarrierTime.totalNanos() : 0;
            delayNanos += readDelay();
            endedNanos = System.nanoTime();
        } while (endedNanos - beganNanos > UNDISTURBED_NANOS && ++attempts < MOST_ATTEMPTS);
        readAtNanos = endedNanos;
        // A carrier whose virtual thread has blocked looks for other work before it sleeps, and a delay in that holds
        // up nobody. Only the carrier's sleep shows that this may have happened, so as much of the delay is left out.
        long asleepNanos = endedNanos - fromNanos - delayNanos - (processorNanos - usedBeforeNanos);
        return isCarrier ? delayNanos - Math.max(0, asleepNanos) : delayNanos;
    }

    private long readDelay() {
        try {
            RandomAccessFile open = file;
            if (open == null) {
                open = new RandomAccessFile(SCHEDSTAT, "r");
                totalNanos = readTotal(open);
                file = open;
                return 0;
            }
            long beforeNanos = totalNanos;
            totalNanos = readTotal(open);
            return totalNanos - beforeNanos;
        } catch (IOException e) {
            // The thread has ended and a later one has its name, or the process has too many open files.
            file = null;
            return 0;
        }
    }

    private long readTotal(RandomAccessFile open) throws IOException {
        open.seek(0);
        String numbers = new String(text, 0, open.read(text), US_ASCII);
        return Long.parseLong(numbers, numbers.indexOf(' ') + 1, numbers.lastIndexOf(' '), 10);
    }
}
