/** Lets a worker fetch the classes and resources that it lacks from node 0. */
@NullMarked
package io.tempo.pekko.internal.classes;

import org.jspecify.annotations.NullMarked;
