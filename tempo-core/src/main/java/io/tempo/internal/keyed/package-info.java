/**
 * Keyed arrays across nodes: making and ending them, taking calls to their elements, and moving the elements.
 *
 * <p>Every node has a {@link KeyedArray} for each array, with the {@code KeyRanges} that give each key its <i>home</i>.
 * {@link KeyedCalls} sends each call to that home, always by way of the array's {@link CallGate}. There an
 * {@link ElementServer} runs it. {@link Queries} does {@code size}, {@code gather} and {@code reduce}.
 * {@link KeyedBalancer} decides on new ranges, and {@link Migration} moves the elements while the gates hold calls back.
 */
@NullMarked
package io.tempo.internal.keyed;

import org.jspecify.annotations.NullMarked;
