/** The direct link, which carries frames on one TCP connection for each pair of nodes. */
@NullMarked
package io.tempo.pekko.internal.tcp;

import org.jspecify.annotations.NullMarked;
