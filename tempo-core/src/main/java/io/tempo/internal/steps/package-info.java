/**
 * Each node's part in a stepped array: it runs the steps, and saves, loads and moves the members when it is told to.
 */
@NullMarked
package io.tempo.internal.steps;

import org.jspecify.annotations.NullMarked;
