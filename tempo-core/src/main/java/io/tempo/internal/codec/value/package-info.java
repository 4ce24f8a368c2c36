/**
 * Inspects values without encoding them: their fields, whether they are immutable, their size and their hash. It also
 * copies primitive arrays in bulk. Nothing here uses Kryo.
 */
@NullMarked
package io.tempo.internal.codec.value;

import org.jspecify.annotations.NullMarked;
