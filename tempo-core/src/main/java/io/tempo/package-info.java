/**
 * Tempo's API: chares that exchange tagged messages, and collections of them that run collectives.
 *
 * <p>Start at {@link io.tempo.Tempo}. Implement only the functional interfaces ({@link io.tempo.Body}, {@link
 * io.tempo.Computation}, {@link io.tempo.Op} and those of {@link io.tempo.Select}); the others will gain methods.
 */
@NullMarked
package io.tempo;

import org.jspecify.annotations.NullMarked;
