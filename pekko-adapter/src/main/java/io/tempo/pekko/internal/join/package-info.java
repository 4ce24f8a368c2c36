/** The protocol by which node 0 checks and admits the workers of a standalone job. */
@NullMarked
package io.tempo.pekko.internal.join;

import org.jspecify.annotations.NullMarked;
