/**
 * Watching a running job: deadlocks, pinning, its status, JMX, and collecting profiles and traces.
 *
 * <p>{@link DeadlockDetector} finds a job in which no chare can run. {@link CycleDetector} finds cycles of waits while
 * other chares run: {@link WaitReports} brings it each node's {@link WaitScan}, and it hands the cycles to {@link
 * DeadlockResolver}.
 * {@link StatusCollector} gathers a {@link StatusScan} from each node for the text of a report. {@link Pinning} finds
 * chares that block the carrier threads.
 *
 * <p>A strand is <i>stuck</i> if it waits in a Tempo call with no timeout and has not been woken. A node is
 * <i>still</i> if all of its strands are stuck and no timer or background work can wake one. A <i>stall</i> is a
 * lasting wait that only certain chares can end, and its <i>need</i> says which. A <i>hosted</i> chare, such as the
 * main chare or an inbox, runs on a <i>host thread</i>, which belongs to the program and not to Tempo.
 */
@NullMarked
package io.tempo.internal.monitor;

import org.jspecify.annotations.NullMarked;
