/** The handle on a shared value, and how it finds its node. It is apart from the rest, since checkpoints store handles. */
@NullMarked
package io.tempo.internal.shared.handle;

import org.jspecify.annotations.NullMarked;
