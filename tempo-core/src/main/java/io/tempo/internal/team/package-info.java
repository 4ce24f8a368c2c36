/**
 * How the members of a collection meet for a collective call, on one node and between nodes.
 */
@NullMarked
package io.tempo.internal.team;

import org.jspecify.annotations.NullMarked;
