package io.tempo.spi;

/**
 * Hears from a {@link Scheduler} when a thread could have run but had no core. Each call comes on that thread, after the
 * span has ended, and must not block. The times are those of {@link Scheduler#nowNanos}.
 */
public interface CoreWaitListener {
    /** Says that the caller has waited behind other strands of its node. */
    void waitedForCore(long startNanos, long endNanos);

    /** Says that the operating system has kept the caller from a core for this long, while it was computing. */
    void wasPreempted(long startNanos, long endNanos);
}
