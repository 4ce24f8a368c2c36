package io.tempo.internal.context;

import io.tempo.internal.address.ChareRef;
import io.tempo.internal.chare.LocalChare;

/** Handles the calls of the API that matter only to a stepped array. */
public interface StepControl {
    /** Notes that a chare has read the clock, which means that it may send something else if its step runs again. */
    void onClockRead(LocalChare reader);

    /** Notes a name that a chare has registered, so that a checkpoint can keep it. */
    void onRegistered(ChareRef registrar, String name, ChareRef named);

    /** Asks for a member to move when its step ends. Returns false if the member is not running steps. */
    boolean requestMove(ChareRef member, int targetNode);
}
