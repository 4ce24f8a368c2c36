package io.tempo.internal.trace.job;

import java.util.List;

/**
 * What a {@link JobEventLog} holds.
 *
 * @param events in the order of their starts
 * @param dropped how many events found no room
 * @param firstMoveNanos when the first move began, even one that is not among the events, or {@link Long#MAX_VALUE}
 * @param firstRollbackNanos the time of the first loss that a rollback followed, or {@link Long#MAX_VALUE}
 */
public record JobHistory(List<JobEvent> events, long dropped, long firstMoveNanos, long firstRollbackNanos) {}
