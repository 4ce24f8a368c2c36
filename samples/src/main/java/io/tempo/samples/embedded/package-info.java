/** The one sample that uses Pekko: an application, and the Tempo job that runs inside it. */
@NullMarked
package io.tempo.samples.embedded;

import org.jspecify.annotations.NullMarked;
