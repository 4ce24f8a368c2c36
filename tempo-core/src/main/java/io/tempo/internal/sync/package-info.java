/**
 * How the runtime waits.
 *
 * <p>A {@link Signal} is an event that happens once. A {@link Waiter} parks its strand until a signal fires, a deadline
 * passes, or a stop or failure cuts the wait short. Each wait has a {@code Wait} object that describes it for reports.
 * A {@link DependentWait} also names the chares that could end it, which lets the monitor find cycles.
 */
@NullMarked
package io.tempo.internal.sync;

import org.jspecify.annotations.NullMarked;
