package io.tempo.internal.recovery;

import io.tempo.internal.codec.value.Fingerprint;

/**
 * Names a chare that a rollback undoes: a member of a stepped array, or a chare that a member started. The chare that
 * takes its place after the rollback may have another address, but it has the same origin.
 *
 * @param path a member's index, or a hash of the creations that lead from a member to the chare
 * @param step the step that the member is in, or was in at the first of those creations
 */
public record Origin(long path, long step) {
    public Origin child(long number) {
        return new Origin(Fingerprint.mix(Fingerprint.mix(path, step), number), step);
    }
}
