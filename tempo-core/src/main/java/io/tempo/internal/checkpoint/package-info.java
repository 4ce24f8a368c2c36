/** Encodes members as bytes, and stores checkpoints as files. docs/checkpoint-format.md describes both formats. */
@NullMarked
package io.tempo.internal.checkpoint;

import org.jspecify.annotations.NullMarked;
