package io.tempo.cli.report.analysis;

import io.tempo.cli.report.trace.Trace;
import java.util.Optional;

/**
 * A member's place in its collection. Where a job makes a collection anew for each phase, the members at one position do
 * the same part of the work.
 *
 * @param index as in the member's name
 */
record Position(int collectionSize, String index) {
    /** Returns nothing unless these peers are the members of an array or a group. */
    static Optional<Position> of(Trace trace, Peers peers, int chare) {
        Trace.Chare member = trace.chares().get(chare);
        if (peers.basis() != Peers.Basis.COLLECTION || member.kind() != Trace.Kind.MEMBER) {
            return Optional.empty();
        }
        String name = member.name();
        return Optional.of(new Position(peers.members().size(), name.substring(name.lastIndexOf('[') + 1)));
    }
}
