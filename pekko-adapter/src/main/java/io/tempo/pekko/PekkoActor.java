package io.tempo.pekko;

import static java.util.Objects.requireNonNull;

import io.tempo.LimitExceededException;
import io.tempo.pekko.internal.config.ClusterSettings;
import java.io.Serializable;
import java.time.Duration;
import org.apache.pekko.actor.typed.ActorRef;

/**
 * The address of a Pekko actor for use by chares, from {@link Bridge#expose}. It is immutable, can be sent in a message
 * or captured by a lambda, and works in any chare on any node. Messages and replies are copied like all Tempo messages.
 * The messages from one chare arrive in the order sent.
 *
 * @param <M> the actor's messages
 */
public final class PekkoActor<M> {
    /** Checkpoints hold this field's name, so it cannot be renamed. */
    private final ActorGateway.Entries courier;

    private final int index;
    private final String path;

    /**
     * Makes the message of an {@link #ask}. It runs on node 0, with a copy of what it captures.
     *
     * @param <M> the message
     * @param <R> the reply
     */
    @FunctionalInterface
    public interface Question<M, R> extends Serializable {
        /** Returns a message that asks the actor to reply to {@code replyTo}. */
        M to(ActorRef<R> replyTo);
    }

    PekkoActor(ActorGateway.Entries gateway, int index, String path) {
        this.courier = gateway;
        this.index = index;
        this.path = path;
    }

    /**
     * Sends a message, without waiting for the actor. It is dropped if the bridge is closed.
     *
     * @throws io.tempo.TempoException if the message cannot be copied
     * @throws IllegalStateException if the job is closed and the caller is not a chare
     */
    public void tell(M message) {
        courier.tell(index, requireNonNull(message, "message"));
    }

    /**
     * Sends a question, and blocks the calling chare until the actor replies.
     *
     * @throws LimitExceededException if no reply comes within {@code timeout}
     * @throws io.tempo.PeerFailedException if the bridge is closed
     * @throws IllegalStateException if the job is closed and the caller is not a chare
     */
    @SuppressWarnings("unchecked") // The actor answered to an ActorRef<R>.
    public <R> R ask(Question<? extends M, R> question, Duration timeout) {
        if (!timeout.isPositive()) {
            throw new IllegalArgumentException("The timeout of an ask must be positive, but is " + timeout + ".");
        }
        Object reply = courier.ask(index, requireNonNull(question, "question"), timeout)
                .await()
                .value();
        if (reply == null) {
            throw new LimitExceededException(
                    path + " did not reply within the timeout of " + ClusterSettings.describe(timeout) + ".");
        }
        return (R) reply;
    }

    @Override
    public String toString() {
        return path;
    }
}
