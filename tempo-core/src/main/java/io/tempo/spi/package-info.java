/**
 * What a transport implements. Threads, waits and time go through {@link io.tempo.spi.Scheduler}, and all traffic
 * between nodes through {@link io.tempo.spi.Wire}. It serves Tempo's own modules, and changes with them: programs use
 * {@code io.tempo} alone.
 */
@NullMarked
package io.tempo.spi;

import org.jspecify.annotations.NullMarked;
