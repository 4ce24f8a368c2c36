package io.tempo.internal.phases;

import io.tempo.internal.address.Id;
import io.tempo.internal.cluster.Membership;
import java.util.List;
import java.util.Map;

/**
 * The list of what a checkpoint of phases holds. It is stored, so the components of these records must not change.
 *
 * @param madeByName how many keyed arrays of each name the job had made
 */
record Contents(List<SavedArray> arrays, List<Block> blocks, Map<String, Integer> madeByName) {
    // The records of the main chare's part.
    static final int STATE = 0;
    static final int CONTENTS = 1;
    static final int DEFINITIONS = 2;

    /**
     * A keyed array.
     *
     * @param type the name of its elements' interface
     * @param isDefinedHere whether it was made inside the phases, so that a resumed program does not make it again
     */
    record SavedArray(long counter, String name, String type, boolean isHashed, boolean isDefinedHere) {
        Id idIn(int job) {
            return new Id(job, Membership.COORDINATOR, counter, Id.Kind.KEYED, name);
        }
    }

    /**
     * Some elements with neighbouring positions, which are stored as one record.
     *
     * @param array the counter of their array
     */
    record Block(long array, int record, long first, long last, int elements) {}
}
