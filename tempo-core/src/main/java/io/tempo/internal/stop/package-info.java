/**
 * Checkpoints on request, and what a job does when its nodes get a stop signal, which is SIGTERM or SIGINT.
 *
 * <p>{@link JobStop} answers node 0's signal, and {@link WorkerStop} a worker's. {@link SignalledWorkers} decides on node 0
 * about a worker that has got the signal alone. Steps and phases serve the {@link CheckpointRequests}.
 */
@NullMarked
package io.tempo.internal.stop;

import org.jspecify.annotations.NullMarked;
