/** The scheduler of real runs, on the JDK's virtual threads. */
@NullMarked
package io.tempo.internal.scheduler;

import org.jspecify.annotations.NullMarked;
