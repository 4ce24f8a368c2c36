/**
 * The life of a chare on its node: its start, its waits, its end, and how other chares learn of that end.
 *
 * <p>Checkpoints name {@code Recipe} and {@code ReadyResult} and hold the lambdas of the first, so both must stay here.
 */
@NullMarked
package io.tempo.internal.chare;

import org.jspecify.annotations.NullMarked;
