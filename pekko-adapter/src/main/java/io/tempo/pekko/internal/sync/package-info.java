/** Waiting that an interrupt does not cut short, for clean-up code. */
@NullMarked
package io.tempo.pekko.internal.sync;

import org.jspecify.annotations.NullMarked;
