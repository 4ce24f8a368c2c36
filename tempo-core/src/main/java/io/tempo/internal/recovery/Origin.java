package io.tempo.internal.recovery;

import io.tempo.internal.codec.value.Fingerprint;

/**
 * Identifies a chare that a rollback undoes: a member of a stepped array, or a chare that a member started. The chare
 * that takes its place after the rollback may have another address, but it has the same origin.
 *
 * @param path for a member, its index. For a child, a hash of the chain of creations that leads from a member to it
 * @param step for a member, its current step. For a child, the step in which the member began that chain
 */
public record Origin(long path, long step) {
    public Origin child(long number) {
        return new Origin(Fingerprint.mix(Fingerprint.mix(path, step), number), step);
    }
}
