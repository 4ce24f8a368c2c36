/**
 * The scheduler of real runs, on the JDK's virtual threads.
 *
 * <p>A <i>strand</i> is a thread as the runtime sees it: something that can park, spin and be woken.
 * {@link VirtualThreadScheduler} makes a {@link ThreadStrand} for each chare and background task, runs the timers, and
 * counts the runnable strands. A strand spins before it parks only if that count shows a free core. A <i>borrowed</i>
 * strand lets a thread that Tempo did not start wait in the same way.
 *
 * <p>In a job that is profiled or traced, {@link CoreWaits} wraps each strand in a {@link TimedStrand}, which measures
 * its time in the queue for a carrier. A {@link PreemptionTimer} measures the carrier's time in the queue for a core.
 */
@NullMarked
package io.tempo.internal.scheduler;

import org.jspecify.annotations.NullMarked;
