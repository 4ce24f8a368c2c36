package io.tempo.internal.diagnosis;

import io.tempo.internal.address.ChareRef;
import io.tempo.internal.address.CollectionRef;
import io.tempo.internal.address.Id;
import io.tempo.internal.address.Ref;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/** Something that waits or is waited for: a vertex of the {@link WaitGraph}. */
public sealed interface Subject {
    static OneChare of(ChareRef chare) {
        return new OneChare(chare.id(), chare.index());
    }

    /** A chare, at any of its addresses and on any node. */
    record OneChare(Id id, int index) implements Subject {}

    /** The members of a collection with these indices, or all of them if {@code indices} is null. */
    record Members(CollectionRef collection, @Nullable BitSet indices) implements Subject {}

    /** One node's part in a collective call. */
    record Collective(CollectionRef team, long number, int node) implements Subject {}

    /** The replies that a call still lacks, by the actors' indices in {@code target}. */
    record OpenCall(int callerNode, long ticket, Ref target, BitSet missing) implements Subject {}

    /** A reply that an entry method has returned as a {@code Pending}, so it no longer depends on the actor. */
    record DeferredReply(int callerNode, long ticket, OneChare actor) implements Subject {}

    /** One wait of a thread that is no chare. */
    record HostThread(int node, long serial) implements Subject {}
}
