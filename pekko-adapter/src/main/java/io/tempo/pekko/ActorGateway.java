package io.tempo.pekko;

import io.tempo.Actors;
import io.tempo.Body;
import io.tempo.Chare;
import io.tempo.ChareStoppedError;
import io.tempo.Inbox;
import io.tempo.PeerFailedException;
import io.tempo.Pending;
import io.tempo.TempoException;
import io.tempo.pekko.internal.hosted.HostSystem;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.javadsl.Adapter;
import org.apache.pekko.actor.typed.javadsl.AskPattern;
import org.jspecify.annotations.Nullable;

/**
 * Passes messages from chares to Pekko actors. It receives them in an inbox rather than in a spawned chare, so the
 * program does not have to join or stop it.
 */
final class ActorGateway implements AutoCloseable {
    private final Inbox inbox;
    private final HostSystem host;
    private final Entries entries;
    private final List<ActorRef<Object>> actors = new CopyOnWriteArrayList<>();

    private final Queue<CompletableFuture<Object>> unanswered = new ConcurrentLinkedQueue<>();

    interface Entries {
        void tell(int actor, Object message);

        Pending<Reply> ask(int actor, PekkoActor.Question<?, ?> question, Duration timeout);

        /** Returns once the calls that came before it have run. */
        boolean catchUp();
    }

    /** {@code value} is null if the actor did not reply in time. */
    record Reply(@Nullable Object value) {}

    ActorGateway(Inbox inbox, HostSystem host) {
        this.inbox = inbox;
        this.host = host;
        entries = Actors.proxy(Entries.class, inbox.proxy());
        Thread.ofVirtual().name("tempo-bridge").start(this::serve);
    }

    /** Only one thread at a time calls this. */
    <M> PekkoActor<M> expose(ActorRef<M> actor) {
        actors.add(actor.unsafeUpcast());
        return new PekkoActor<>(entries, actors.size() - 1, actor.path().toString());
    }

    /** The supervisor logs a call that cannot be decoded, and goes on with the next one. */
    private void serve() {
        try (inbox) {
            Body.supervised(
                            Actors.<Chare>serving(self -> new Handler()),
                            Integer.MAX_VALUE,
                            Duration.ZERO,
                            Duration.ZERO)
                    .run(inbox);
        } catch (ChareStoppedError | PeerFailedException ended) {
            // The bridge or the job has ended. Callers find that out because the inbox is closed.
        } catch (Exception e) {
            throw new TempoException("The bridge to Pekko has failed.", e);
        }
    }

    @Override
    public void close() {
        try (inbox) {
            entries.catchUp();
        } catch (ChareStoppedError | IllegalStateException | PeerFailedException ended) {
            // The job has ended, so nothing is left to deliver. A thread of the host program gets the
            // IllegalStateException.
        }
        // The callers of ask have failed already, because the inbox is closed. This ends the forked chares that still
        // wait for the actors' replies.
        unanswered.forEach(answer -> answer.completeExceptionally(new TimeoutException()));
    }

    private final class Handler implements Entries {
        @Override
        public void tell(int actor, Object message) {
            actors.get(actor).tell(message);
        }

        /**
         * Sends the question at once, so that it stays in order with the tells. Only the wait for the reply is forked.
         */
        @Override
        public Pending<Reply> ask(int actor, PekkoActor.Question<?, ?> question, Duration timeout) {
            CompletableFuture<Object> answer = AskPattern.<Object, Object>ask(
                            actors.get(actor),
                            replyTo -> question.to(replyTo.unsafeUpcast()),
                            timeout,
                            Adapter.toTyped(host.system().scheduler()))
                    .toCompletableFuture();
            unanswered.removeIf(CompletableFuture::isDone);
            unanswered.add(answer);
            return inbox.fork(self -> await(answer));
        }

        @Override
        public boolean catchUp() {
            return true;
        }
    }

    private static Reply await(Future<Object> answer) throws InterruptedException, ExecutionException {
        try {
            return new Reply(answer.get());
        } catch (ExecutionException e) {
            if (e.getCause() instanceof TimeoutException) {
                return new Reply(null);
            }
            throw e;
        }
    }
}
