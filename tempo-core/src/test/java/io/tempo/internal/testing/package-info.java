/** Lets a test run parts of a few nodes with no job, on a clock and a wire that move only when the test says so. */
@NullMarked
package io.tempo.internal.testing;

import org.jspecify.annotations.NullMarked;
