/** Members as bytes, and checkpoints as files. docs/checkpoint-format.md describes both. */
@NullMarked
package io.tempo.internal.checkpoint;

import org.jspecify.annotations.NullMarked;
