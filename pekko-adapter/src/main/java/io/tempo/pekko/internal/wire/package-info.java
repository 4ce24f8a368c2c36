/** What all wires share: the delivery of frames and losses to the runtime, and the detection of lost nodes. */
@NullMarked
package io.tempo.pekko.internal.wire;

import org.jspecify.annotations.NullMarked;
