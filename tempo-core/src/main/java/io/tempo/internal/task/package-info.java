/** Work of the runtime that may block, and so runs on a background strand: on this node, or on many at once. */
@NullMarked
package io.tempo.internal.task;

import org.jspecify.annotations.NullMarked;
