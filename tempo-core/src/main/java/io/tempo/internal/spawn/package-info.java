/**
 * Creating chares and collections on any node, bringing their results back, and naming them.
 */
@NullMarked
package io.tempo.internal.spawn;

import org.jspecify.annotations.NullMarked;
