package io.tempo.internal.context;

import io.tempo.internal.address.ChareRef;
import io.tempo.internal.chare.LocalChare;

/** Takes the calls of the API that matter only to a stepped array. */
public interface StepControl {
    /** Notes that a chare has read the clock, so that what it sends may differ if its step runs again. */
    void onClockRead(LocalChare reader);

    /** Notes a name that a chare has registered, so that a checkpoint can keep it. */
    void onRegistered(ChareRef registrar, String name, ChareRef named);

    /** Has a member moved when its step ends. Returns false instead if the member is not running steps. */
    boolean requestMove(ChareRef member, int targetNode);
}
