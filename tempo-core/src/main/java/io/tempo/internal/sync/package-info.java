/**
 * Waiting: a one-time event, and the loop in which every wait of the runtime parks.
 */
@NullMarked
package io.tempo.internal.sync;

import org.jspecify.annotations.NullMarked;
