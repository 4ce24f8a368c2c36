/** Decides, from measured computing times, where the members of an array should be. */
@NullMarked
package io.tempo.internal.balance;

import org.jspecify.annotations.NullMarked;
