/**
 * Work stealing, which carries out {@code forkAnywhere} and {@code forkRetried}.
 *
 * <p>A {@link Fork} is only data until it <i>begins</i>, and a chare like any other from then on. It waits in the
 * {@link ForkQueue} of the node that made it, its <i>home</i>, until {@link WorkStealing} finds a free core for it and
 * {@link ForkRunner} begins it. A node with more forks than free cores is a {@link Victim}: it tells its
 * {@link Neighbours}, and one that has a free core, a {@link Thief}, takes half of them. They may be stolen again from
 * there. {@link Reports} of their ends go back the way that they came.
 *
 * <p>Every message follows from a fork, so a job that makes none sends none. {@link OwnedForks} is all that checkpoints
 * and rollbacks need to know of this package.
 */
@NullMarked
package io.tempo.internal.steal;

import org.jspecify.annotations.NullMarked;
