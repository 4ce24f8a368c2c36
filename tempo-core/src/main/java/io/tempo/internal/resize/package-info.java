/**
 * Lets a stepped array resume from a checkpoint that has another member count. {@link OldMembers} gives the old
 * states to the program's {@link io.tempo.Steps.Resize} function.
 *
 * <p>The checkpoint stays the array's newest until the next one is saved. So a rollback before then runs the function again.
 */
@NullMarked
package io.tempo.internal.resize;

import org.jspecify.annotations.NullMarked;
