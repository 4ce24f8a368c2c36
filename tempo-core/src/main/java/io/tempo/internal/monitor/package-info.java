/**
 * Watching a running job: deadlocks, pinning, its status, JMX, and collecting profiles and traces.
 */
@NullMarked
package io.tempo.internal.monitor;

import org.jspecify.annotations.NullMarked;
