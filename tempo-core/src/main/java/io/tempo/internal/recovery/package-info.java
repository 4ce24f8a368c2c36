/**
 * The logs that make a rollback exact: they deliver a stepped array's inputs again, and drop its repeated outputs.
 */
@NullMarked
package io.tempo.internal.recovery;

import org.jspecify.annotations.NullMarked;
