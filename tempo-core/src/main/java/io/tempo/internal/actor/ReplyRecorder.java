package io.tempo.internal.actor;

import java.util.function.Consumer;

/** Keeps the replies to calls that may be made a second time, so that the actor need not run them again. */
public interface ReplyRecorder {
    /** Keeps nothing. */
    ReplyRecorder NONE = new ReplyRecorder() {
        @Override
        public boolean records(Caller caller) {
            return false;
        }

        @Override
        public void record(Caller caller, long bytes, Consumer<Caller> sendReply) {
            sendReply.accept(caller);
        }
    };

    /** Tells whether the replies to this call must go through {@link #record}. */
    boolean records(Caller caller);

    /** Keeps a reply, and sends it to whoever has made the call most recently. */
    void record(Caller caller, long bytes, Consumer<Caller> sendReply);
}
