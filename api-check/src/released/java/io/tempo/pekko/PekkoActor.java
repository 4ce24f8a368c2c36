package io.tempo.pekko;

import java.io.Serializable;
import java.time.Duration;
import org.apache.pekko.actor.typed.ActorRef;

public final class PekkoActor<M> {
    @FunctionalInterface
    public interface Question<M, R> extends Serializable {
        M to(ActorRef<R> replyTo);
    }

    public void tell(M message) {}

    public <R> R ask(Question<? extends M, R> question, Duration timeout) {
        throw null;
    }

    public String toString() {
        throw null;
    }

    private PekkoActor() {}
}
