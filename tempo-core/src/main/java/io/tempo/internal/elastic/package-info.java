/** Lets nodes join a running job and leave it. Node 0 leads, and asks the other parts to spread or hand over what they hold. */
@NullMarked
package io.tempo.internal.elastic;

import org.jspecify.annotations.NullMarked;
