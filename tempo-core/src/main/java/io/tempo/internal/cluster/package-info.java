/**
 * Talking to other nodes: who is alive, packets on the links, and control messages with typed handlers.
 */
@NullMarked
package io.tempo.internal.cluster;

import org.jspecify.annotations.NullMarked;
