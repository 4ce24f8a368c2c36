/**
 * Node 0's part in the stepped arrays: it decides when they pause, are saved, move, and roll back.
 */
@NullMarked
package io.tempo.internal.coordinator;

import org.jspecify.annotations.NullMarked;
