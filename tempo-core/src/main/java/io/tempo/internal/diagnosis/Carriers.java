package io.tempo.internal.diagnosis;

import java.lang.management.LockInfo;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.lang.management.ThreadMXBean;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The platform threads on which this JVM runs its virtual threads. */
public final class Carriers {
    private Carriers() {}

    /** Returns how many virtual threads can run at the same moment. */
    public static int count() {
        return Integer.getInteger(
                "jdk.virtualThreadScheduler.parallelism", Runtime.getRuntime().availableProcessors());
    }

    /** Returns the names of the virtual threads that are on a carrier now. */
    public static List<String> mountedThreads() {
        // The JVM shows a busy carrier as waiting for its virtual thread.
        ThreadMXBean threads = ManagementFactory.getThreadMXBean();
        return Arrays.stream(threads.getThreadInfo(threads.getAllThreadIds()))
                .filter(thread -> thread != null && isVirtualThread(thread.getLockInfo()))
                .map(ThreadInfo::getLockOwnerName)
                .filter(Objects::nonNull)
                .toList();
    }

    private static boolean isVirtualThread(@Nullable LockInfo lock) {
        return lock != null && lock.getClassName().equals("java.lang.VirtualThread");
    }

    /** Tells whether a virtual thread with this stack is parked and yet keeps its carrier. */
    public static boolean isPinned(StackTraceElement[] stack) {
        return Arrays.stream(stack).anyMatch(frame -> frame.getMethodName().equals("parkOnCarrierThread"));
    }
}
