package io.tempo.pekko;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigFactory;
import com.typesafe.config.ConfigParseOptions;
import com.typesafe.config.ConfigRenderOptions;
import com.typesafe.config.ConfigSyntax;
import io.tempo.TempoException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.pekko.actor.AbstractActorWithTimers;
import org.apache.pekko.actor.ActorRef;
import org.apache.pekko.actor.Terminated;
import org.jspecify.annotations.Nullable;

/**
 * The one actor of a node in an application's ActorSystem. Its notes are JSON text and its frames are byte arrays, since
 * every system can serialize those.
 *
 * <pre>
 * node 0                        a member that serves
 *   INVITATION             -&gt;
 *                          &lt;-   OFFER, with its version and frame size
 *   START, with the roster -&gt;
 *                          &lt;-   READY, or TAKEN if another job came first
 * </pre>
 *
 * Any note can be lost, so node 0 repeats its own at each tick until it is answered.
 */
abstract class HostedNode extends AbstractActorWithTimers {
    static final Duration TICK = Duration.ofMillis(200);
    static final String VERSION =
            ConfigFactory.parseResources(HostedNode.class, "build.conf").getString("version");

    private static final Object TICK_MESSAGE = new Object();
    private static final Object HEARTBEAT_DUE = new Object();

    /** An application that keeps its own dispatcher busy must not hold up the heartbeats. */
    static final String DISPATCHER = "pekko.actor.internal-dispatcher";

    final HostSystem host;
    final Inbound inbound = new Inbound();

    /** Null until the roster is known. */
    @Nullable
    HostedWire wire;

    private final CompletableFuture<?> outcome;

    enum Kind {
        INVITATION,
        OFFER,
        START,
        READY,
        TAKEN
    }

    /** {@code outcome} fails if this actor ends before it has a wire. */
    HostedNode(HostSystem host, CompletableFuture<?> outcome) {
        this.host = host;
        this.outcome = outcome;
    }

    static String encode(Kind kind, Map<String, ?> fields) {
        return ConfigFactory.parseMap(fields)
                .withFallback(ConfigFactory.parseMap(Map.of("kind", kind.name())))
                .root()
                .render(ConfigRenderOptions.concise());
    }

    abstract void onControlMessage(Kind kind, Config control);

    void onTick() {
        if (wire != null) {
            wire.onTick();
        }
    }

    void onEnded(ActorRef peer) {
        if (wire != null) {
            wire.onEnded(peer);
        }
    }

    @Override
    public void preStart() {
        getTimers().startTimerWithFixedDelay(TICK_MESSAGE, TICK_MESSAGE, TICK);
        scheduleHeartbeat();
        getSelf().tell(TICK_MESSAGE, getSelf());
    }

    /** One at a time, so that ticks cannot pile up in the mailbox and then count as a long silence. */
    private void scheduleHeartbeat() {
        getTimers().startSingleTimer(HEARTBEAT_DUE, HEARTBEAT_DUE, FailureDetector.TICK);
    }

    @Override
    public Receive createReceive() {
        return receiveBuilder().matchAny(this::handleOrEnd).build();
    }

    /** A restart would forget the job, and leave it waiting for ever. */
    private void handleOrEnd(Object message) {
        try {
            handle(message);
        } catch (OutOfMemoryError messageIsLost) {
            // Pekko would end the application for it. Frames and notes are sent again.
            if (!getTimers().isTimerActive(HEARTBEAT_DUE)) {
                scheduleHeartbeat();
            }
        } catch (RuntimeException e) {
            outcome.completeExceptionally(e);
            getContext().stop(getSelf());
        }
    }

    private void handle(Object message) {
        if (message instanceof byte[] bytes && wire != null) {
            wire.onMessage(bytes);
        } else if (message instanceof String text) {
            Config control = ConfigFactory.parseString(
                    text, ConfigParseOptions.defaults().setSyntax(ConfigSyntax.JSON));
            onControlMessage(control.getEnum(Kind.class, "kind"), control);
        } else if (message instanceof Terminated ended) {
            onEnded(ended.getActor());
        } else if (message.equals(TICK_MESSAGE)) {
            onTick();
        } else if (message.equals(HEARTBEAT_DUE)) {
            scheduleHeartbeat();
            if (wire != null) {
                wire.onHeartbeatDue();
            }
        }
    }

    @Override
    public void postStop() {
        if (wire == null) {
            outcome.completeExceptionally(new TempoException("The ActorSystem ended before the job began."));
        } else {
            inbound.leave("node " + wire.node() + " has left the job, or its ActorSystem has ended");
        }
    }
}
