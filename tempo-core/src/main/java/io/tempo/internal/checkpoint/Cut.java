package io.tempo.internal.checkpoint;

import java.util.List;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;

/**
 * A consistent cut: one checkpoint for each of several stepped arrays that send to each other. Every message between
 * them is either part of its receiver's checkpoint, or was sent after its sender's checkpoint.
 *
 * @param arrays by the array's number, which counts the job's stepped arrays from 1 in the order made
 */
public record Cut(SortedMap<Long, Entry> arrays) {
    /**
     * Where one array resumes.
     *
     * @param step the step of its checkpoint, or 0 if it has none and starts afresh
     * @param end null, unless the array has ended and exchanged messages with the other arrays after that checkpoint
     */
    public record Entry(long step, @Nullable End end) {}

    /**
     * What an array needs to run to its end again without the others.
     *
     * @param count the count of steps that it was given
     * @param messages what the others sent it after its checkpoint, each as a {@link SavedMember} whose state is the
     *     receiver's address
     */
    public record End(long count, List<byte[]> messages) {}

    /** Tells whether any array has a checkpoint in it. */
    public boolean hasCheckpoints() {
        return arrays.values().stream().anyMatch(entry -> entry.step > 0);
    }
}
