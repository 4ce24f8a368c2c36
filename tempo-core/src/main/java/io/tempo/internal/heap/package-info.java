/** Keeps a little heap free for the runtime, so that it can report a full heap and go on. */
@NullMarked
package io.tempo.internal.heap;

import org.jspecify.annotations.NullMarked;
