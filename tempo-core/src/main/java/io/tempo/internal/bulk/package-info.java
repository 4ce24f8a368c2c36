/** Primitive elements wherever they lie in memory, and how they get from there into a receiver's array. */
@NullMarked
package io.tempo.internal.bulk;

import org.jspecify.annotations.NullMarked;
