package io.tempo.internal.chare;

import io.tempo.internal.address.ChareRef;
import io.tempo.spi.Strand;
import java.util.List;

/** Is told when this node's members of one collection end or are aborted. No method may block. */
public interface MemberListener {
    void onMemberEnded(ChareRef member);

    /** The collection has failed or is stopped, or the job has failed. It may be called more than once. */
    void onAborted();

    /** Returns the strands that work for the members just now, apart from the members' own. */
    List<Strand> busyStrands();
}
