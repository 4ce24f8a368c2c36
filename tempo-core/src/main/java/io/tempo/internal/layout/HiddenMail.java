package io.tempo.internal.layout;

import io.tempo.ChareProxy;
import io.tempo.Match;
import io.tempo.Message;
import io.tempo.Tag;

/** A chare's messages that no receive or probe of the program can see. They keep their order between two chares. */
public interface HiddenMail {
    /** Sends a value that the caller gives up. */
    void transferHidden(ChareProxy to, Tag<Object> tag, Object value);

    Message<Object> receiveHidden(Match<Object> match);

    boolean isOnThisNode(ChareProxy chare);
}
