/** The wire of a hosted job, which runs in the ActorSystems of an application's own cluster. */
@NullMarked
package io.tempo.pekko.internal.hosted;

import org.jspecify.annotations.NullMarked;
