/** An ordered, lossless, bounded stream of messages between each two nodes, over a wire that may lose frames. */
@NullMarked
package io.tempo.internal.link;

import org.jspecify.annotations.NullMarked;
