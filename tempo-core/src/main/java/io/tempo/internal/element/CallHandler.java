package io.tempo.internal.element;

import io.tempo.internal.address.ChareRef;
import io.tempo.internal.address.Key;

/** Gives the calls of one keyed array their meaning. Only {@link #run} may block. */
public interface CallHandler {
    /** Runs a call on its runner's thread. If it throws, {@link #onFailure} follows. */
    void run(Runner runner, Call call) throws Exception;

    /** Sends an encoded call on to the node that holds the element. The caller holds a lane's lock. */
    void forward(int holder, Key key, Call call);

    /** Answers a query that only asks whether an element exists. The caller holds a lane's lock. */
    void answer(Call.Query probe, Key key, boolean exists);

    /** Says that the array must fail. */
    void onFailure(ChareRef culprit, Throwable thrown);

    /** Says that an element's chare was stopped in the middle of a call, so that the array must stop. */
    void onStopped();

    /** Says that the waiting calls have grown, most recently by one from {@code senderNode}. */
    void onBacklog(int senderNode);

    /** Says that a call has ended, if the load is being measured. */
    void onLoad(long nowNanos);
}
