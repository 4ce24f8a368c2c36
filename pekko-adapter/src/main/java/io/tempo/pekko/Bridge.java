package io.tempo.pekko;

import static java.util.Objects.requireNonNull;

import io.tempo.ChareProxy;
import io.tempo.Inbox;
import io.tempo.Tag;
import io.tempo.Tempo;
import io.tempo.pekko.internal.hosted.HostSystem;
import io.tempo.pekko.internal.sync.Uninterruptibly;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.pekko.actor.ClassicActorSystemProvider;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.javadsl.Adapter;

/**
 * Connects the chares of a job with the typed actors of an application. The job may run in that application's
 * ActorSystem or beside it. Messages in both directions pass through node 0. Any thread may use a bridge.
 *
 * <p>An actor may send at any time, so the job as a whole never counts as stuck while a bridge is open, just as with an
 * open {@link Inbox}. A cycle of waits is still reported. An open bridge does not delay {@link Tempo#awaitAll}. Close the
 * bridge before you close the job.
 */
public final class Bridge implements AutoCloseable {
    private static final Duration CLOSE_TIMEOUT = Duration.ofMinutes(1);

    private final Tempo tempo;
    private final HostSystem host;
    private final Inbox keepAlive;
    private final ActorGateway gateway;
    private final List<org.apache.pekko.actor.ActorRef> senders = new ArrayList<>();
    private final List<CompletableFuture<Boolean>> senderEnds = new ArrayList<>();
    private boolean isClosed;

    private Bridge(Tempo tempo, HostSystem host) {
        this.tempo = tempo;
        this.host = host;
        keepAlive = tempo.inbox();
        gateway = new ActorGateway(tempo.inbox(), host);
    }

    /**
     * Opens a bridge, without blocking.
     *
     * @throws IllegalStateException if the job is closed
     */
    public static Bridge open(Tempo tempo, ClassicActorSystemProvider system) {
        return new Bridge(tempo, HostSystem.of(system));
    }

    /**
     * Returns a new actor that forwards a copy of each message to the chare, in order and with this tag. The actor
     * lives until the bridge is closed. If Tempo refuses to send a message, the actor logs the error and drops the
     * message.
     *
     * @throws IllegalStateException if the bridge or the job is closed
     */
    public synchronized <T> ActorRef<T> refTo(ChareProxy chare, Tag<T> tag) {
        requireNonNull(chare, "chare");
        requireNonNull(tag, "tag");
        checkOpen();
        Inbox inbox = tempo.inbox();
        CompletableFuture<Boolean> end = new CompletableFuture<>();
        try {
            senders.add(host.spawn("sender", TagSender.props(inbox, chare, tag, end)));
        } catch (RuntimeException systemHasEnded) {
            inbox.close();
            throw systemHasEnded;
        }
        senderEnds.add(end);
        return Adapter.toTyped(senders.getLast());
    }

    /**
     * Returns an address of {@code actor} that chares on every node can use until the bridge is closed. An {@code
     * ActorRef} itself cannot be sent to a chare.
     *
     * @throws IllegalStateException if the bridge is closed
     */
    public synchronized <M> PekkoActor<M> expose(ActorRef<M> actor) {
        checkOpen();
        return gateway.expose(requireNonNull(actor, "actor"));
    }

    private void checkOpen() {
        if (isClosed) {
            throw new IllegalStateException("The bridge is closed.");
        }
    }

    /**
     * Closes the bridge. Messages that have already reached it are still delivered, and this call blocks until they
     * are, for a minute at most. Later messages are dropped. You may call it any number of times, also after the job
     * has ended.
     */
    @Override
    public void close() {
        synchronized (this) {
            if (isClosed) {
                return;
            }
            isClosed = true;
        }
        senders.forEach(TagSender::stopWhenDone);
        Uninterruptibly.await(CompletableFuture.allOf(senderEnds.toArray(CompletableFuture<?>[]::new)), CLOSE_TIMEOUT);
        try (keepAlive) {
            gateway.close();
        }
    }
}
