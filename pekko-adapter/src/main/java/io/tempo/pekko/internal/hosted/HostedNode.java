package io.tempo.pekko.internal.hosted;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigFactory;
import com.typesafe.config.ConfigParseOptions;
import com.typesafe.config.ConfigRenderOptions;
import com.typesafe.config.ConfigSyntax;
import io.tempo.TempoException;
import io.tempo.pekko.internal.config.BuildInfo;
import io.tempo.pekko.internal.wire.FailureDetector;
import io.tempo.pekko.internal.wire.Inbound;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.pekko.actor.AbstractActorWithTimers;
import org.apache.pekko.actor.ActorRef;
import org.apache.pekko.actor.Terminated;
import org.jspecify.annotations.Nullable;

/**
 * The single actor of a node in an application's ActorSystem. Its control messages are JSON text and its frames are
 * byte arrays, because every ActorSystem can serialize those.
 *
 * <pre>
 * node 0                        a member that serves
 *   INVITATION             -&gt;
 *                          &lt;-   OFFER, with its version and frame size
 *   START, with all nodes  -&gt;
 *                          &lt;-   READY, or TAKEN if another job came first
 * </pre>
 *
 * Any control message can be lost, so node 0 repeats its message at each tick until it gets an answer.
 */
abstract class HostedNode extends AbstractActorWithTimers {
    static final Duration TICK = Duration.ofMillis(200);
    static final String VERSION = BuildInfo.version();

    private static final Object TICK_MESSAGE = new Object();
    private static final Object HEARTBEAT_DUE = new Object();

    /** Not the default dispatcher, where the application's own work could delay the heartbeats. */
    static final String DISPATCHER = "pekko.actor.internal-dispatcher";

    final HostSystem host;
    final Inbound inbound = new Inbound();

    /** Null until the nodes of the job are known. */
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

    abstract void onControlMessage(Kind kind, Config fields);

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

    /**
     * Schedules only the next tick. With a repeating timer, ticks could pile up in the mailbox and count as a long
     * silence.
     */
    private void scheduleHeartbeat() {
        getTimers().startSingleTimer(HEARTBEAT_DUE, HEARTBEAT_DUE, FailureDetector.TICK);
    }

    @Override
    public Receive createReceive() {
        return receiveBuilder().matchAny(this::handleOrEnd).build();
    }

    /** Stops the actor if handling fails. Pekko would restart it without its state, and the job would wait for ever. */
    private void handleOrEnd(Object message) {
        try {
            handle(message);
        } catch (OutOfMemoryError messageIsLost) {
            // If this error escaped, Pekko would terminate the application. The lost message is sent again.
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
            Config fields = ConfigFactory.parseString(
                    text, ConfigParseOptions.defaults().setSyntax(ConfigSyntax.JSON));
            onControlMessage(fields.getEnum(Kind.class, "kind"), fields);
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
            wire.onStopped();
        }
    }
}
