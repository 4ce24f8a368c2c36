package io.tempo.internal.chare;

import static java.util.Objects.requireNonNull;

import io.tempo.internal.address.ChareRef;
import io.tempo.spi.Strand;

/**
 * A chare with no thread of its own. It runs on whichever strand it is attached to, and only then can the monitors find
 * it. In between it keeps its mailbox, timers and watches. Its owner must not call two of its methods at once.
 */
public final class ResumableChare {
    public final LocalChare chare;
    private final Directory directory;
    private final Strand ownStrand;

    public ResumableChare(ChareServices services, Directory directory, ChareRef address) {
        this.directory = directory;
        this.chare = requireNonNull(new ChareSet(services, address, null, null, ended -> {}).chareInSlot(0));
        this.ownStrand = chare.strand();
    }

    public void attach(Strand strand) {
        chare.runOn(strand);
        directory.list(chare.set);
        if (chare.node.recorder() != null) {
            chare.node.recorder().began(chare.ref);
        }
    }

    public void detach() {
        directory.forget(chare.set);
        chare.runOn(ownStrand);
        if (chare.node.recorder() != null) {
            chare.node.recorder().ended(chare.ref);
        }
    }

    public boolean hasTimersOrWatches() {
        return chare.ending.hasListeners();
    }

    /** Tells whether nothing would be lost if it ended now. */
    public boolean isEmpty() {
        // A watch delivers its message before it ends, so in this order one of the two checks sees it.
        return !hasTimersOrWatches() && !chare.mailbox.hasBacklog() && !chare.mailbox.hasArrivals();
    }

    /** Ends its timers and watches, and drops its messages. It must be detached. */
    public void end() {
        chare.end(false);
        chare.mailbox.discardBacklog(true);
    }
}
