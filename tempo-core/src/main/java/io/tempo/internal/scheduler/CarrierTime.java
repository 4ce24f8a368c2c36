package io.tempo.internal.scheduler;

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.lang.management.ThreadMXBean;
import java.util.Arrays;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * The processor time of one carrier thread, divided among the virtual threads that it runs. The JDK keeps none for a
 * virtual thread.
 */
final class CarrierTime {
    /*
     * Each reading gives away the time since the one before, so no time is counted twice. A virtual thread that blocks
     * outside Tempo leaves its carrier unseen, and may come back on another. The next reading on the first carrier shows
     * that it has left, and gives it the time until then.
     */
    private static final Map<String, CarrierTime> BY_NAME = new ConcurrentHashMap<>();
    private static final AtomicLong LAST_READING_NANOS = new AtomicLong(System.nanoTime());
    private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();

    private final long threadId;

    // Guarded by this.
    private long readNanos;
    private @Nullable Share holder;

    /** What one virtual thread has had since it called {@link #open}. */
    static final class Share {
        private final CarrierTime first;
        private final AtomicLong nanos = new AtomicLong();
        private volatile boolean isOpen = true;

        private Share(CarrierTime first) {
            this.first = first;
        }

        void abandon() {
            isOpen = false;
        }
    }

    private CarrierTime(long threadId) {
        this.threadId = threadId;
    }

    /** Returns true at most about once in each period. */
    static boolean isReadingDue(long nowNanos, long periodNanos) {
        long last = LAST_READING_NANOS.get();
        return nowNanos - last > periodNanos && LAST_READING_NANOS.compareAndSet(last, nowNanos);
    }

    /** Begins a share for the caller. Returns null if its carrier is not known. */
    static @Nullable Share open() {
        CarrierTime here = ofCaller();
        return here == null ? null : here.handOver();
    }

    /**
     * Returns the caller's processor time since it opened the share, or with no share since the last reading on its
     * carrier. Returns {@link Long#MAX_VALUE} if that is not known.
     */
    static long close(@Nullable Share share) {
        if (share != null) {
            share.first.release(share);
        }
        CarrierTime here = ofCaller();
        return here == null ? Long.MAX_VALUE : here.takeRest() + (share == null ? 0 : share.nanos.get());
    }

    /** Returns all the processor time of the caller's carrier so far, or -1 if that is not known. It changes no share. */
    static long totalNanos() {
        CarrierTime here = ofCaller();
        return here == null ? -1 : here.readTotal();
    }

    private synchronized Share handOver() {
        long used = read();
        if (holder != null) {
            holder.nanos.addAndGet(used);
        }
        holder = new Share(this);
        return holder;
    }

    private synchronized void release(Share share) {
        share.isOpen = false;
        if (share.equals(holder)) {
            share.nanos.addAndGet(read());
            holder = null;
        }
    }

    /** If another thread has left the carrier unseen and the caller has come unseen, either may have used the time. */
    private synchronized long takeRest() {
        long used = read();
        Share other = holder;
        holder = null;
        if (other == null || !other.isOpen) {
            return used;
        }
        other.nanos.addAndGet(used / 2);
        return used / 2;
    }

    /** Returns the time since the last reading. */
    private long read() {
        long nanos = readTotal();
        if (nanos < 0) {
            return 0;
        }
        long used = nanos - readNanos;
        readNanos = nanos;
        return used;
    }

    private long readTotal() {
        long nanos = THREADS.getThreadCpuTime(threadId);
        if (nanos < 0) {
            // The carrier has ended, and a later one may get its name.
            BY_NAME.values().remove(this);
        }
        return nanos;
    }

    /** Only its {@code toString} tells a virtual thread's carrier, as in "VirtualThread[#9]/runnable@worker-1". */
    static String nameOfCarrier(Thread virtual) {
        String text = virtual.toString();
        return text.substring(text.lastIndexOf('@') + 1);
    }

    private static @Nullable CarrierTime ofCaller() {
        Thread caller = Thread.currentThread();
        if (!caller.isVirtual() || !THREADS.isThreadCpuTimeSupported() || !THREADS.isThreadCpuTimeEnabled()) {
            return null;
        }
        String name = nameOfCarrier(caller);
        CarrierTime known = BY_NAME.get(name);
        return known != null ? known : find(name);
    }

    private static @Nullable CarrierTime find(String name) {
        BY_NAME.values().removeIf(carrier -> THREADS.getThreadCpuTime(carrier.threadId) < 0);
        return Arrays.stream(THREADS.getThreadInfo(THREADS.getAllThreadIds()))
                .filter(Objects::nonNull)
                .filter(thread -> thread.getThreadName().equals(name))
                .map(ThreadInfo::getThreadId)
                .findFirst()
                .map(id -> BY_NAME.computeIfAbsent(name, unused -> new CarrierTime(id)))
                .orElse(null);
    }
}
