/**
 * What every part of a node is given: the node's identity, settings, scheduler and codecs, and the log for users.
 */
@NullMarked
package io.tempo.internal.base;

import org.jspecify.annotations.NullMarked;
