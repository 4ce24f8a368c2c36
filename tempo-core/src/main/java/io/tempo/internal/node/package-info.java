/**
 * Puts the parts of one node together, starts them and closes them. No other package knows these classes.
 */
@NullMarked
package io.tempo.internal.node;

import org.jspecify.annotations.NullMarked;
