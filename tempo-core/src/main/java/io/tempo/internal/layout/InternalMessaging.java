package io.tempo.internal.layout;

import io.tempo.ChareProxy;
import io.tempo.Match;
import io.tempo.Message;
import io.tempo.Tag;

/**
 * Lets a redistribution send messages for a member that no receive or probe of the program can see. Those from one
 * chare to another keep their order.
 */
public interface InternalMessaging {
    /** Sends a value that the caller gives up. */
    void transferHidden(ChareProxy to, Tag<Object> tag, Object value);

    Message<Object> receiveHidden(Match<Object> match);

    /**
     * Makes a collective call that does nothing, but fails the collection unless all members give the same texts.
     *
     * @return the number of the call, which is the same for all members
     */
    long agreeOn(String kind, String details);

    /** Returns what to throw when {@code peer} has left a call early, so that this chare cannot complete it. */
    RuntimeException peerLeft(ChareProxy peer, String call);

    boolean isOnThisNode(ChareProxy chare);
}
