/**
 * What the collective calls and their algorithms share: the port to the other nodes, the fold of a reduction, and the
 * choice of an algorithm. A <em>rank</em> is the number of a node among the nodes that hold members of a collection,
 * and a <em>slot</em> is the number of a member among those on its node.
 */
@NullMarked
package io.tempo.internal.collective.base;

import org.jspecify.annotations.NullMarked;
