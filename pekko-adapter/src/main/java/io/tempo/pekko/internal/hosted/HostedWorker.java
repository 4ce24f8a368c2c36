package io.tempo.pekko.internal.hosted;

import com.typesafe.config.Config;
import io.tempo.TempoException;
import io.tempo.pekko.internal.config.ClusterSettings;
import io.tempo.pekko.internal.config.JobIdentity;
import io.tempo.spi.Environment;
import io.tempo.spi.Worker;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.apache.pekko.actor.ActorRef;
import org.jspecify.annotations.Nullable;

/** A member of an application's cluster that offers itself to every job, and serves the first that starts it. */
final class HostedWorker extends HostedNode {
    static final String ROLE = "worker";

    private final CompletableFuture<Void> served;
    private @Nullable ActorRef leader;

    HostedWorker(HostSystem host, CompletableFuture<Void> served) {
        super(host, served);
        this.served = served;
    }

    @Override
    void onControlMessage(Kind kind, Config fields) {
        if (kind == Kind.INVITATION && leader == null) {
            answer(Kind.OFFER, Map.of("version", VERSION, "message-bytes", host.maxMessageBytes()));
        } else if (kind == Kind.START) {
            if (leader == null) {
                join(fields);
            }
            answer(getSender().equals(leader) ? Kind.READY : Kind.TAKEN, Map.of());
        }
    }

    private void answer(Kind kind, Map<String, ?> fields) {
        getSender().tell(encode(kind, fields), getSelf());
    }

    /**
     * A worker watches only node 0. If workers watched each other, one that leaves because node 0 is gone could be
     * reported as the cause.
     */
    private void join(Config start) {
        leader = getContext().watch(getSender());
        List<ActorRef> nodeActors = Stream.concat(
                        Stream.of(getSender()),
                        start.getStringList("workers").stream()
                                .map(path -> host.system().provider().resolveActorRef(path)))
                .toList();
        Config config = start.getConfig("settings").withFallback(host.config());
        int index = start.getInt("index");
        wire = new HostedWire(
                host,
                index,
                nodeActors,
                start.getInt("message-bytes"),
                new ClusterSettings(config).failureTimeout,
                inbound);
        Environment environment = new JobIdentity(start.getString("salt"), Instant.parse(start.getString("start")))
                .environment(config, host.classLoader(), wire);
        Thread.ofPlatform().name("tempo-node" + index).daemon().start(() -> serve(environment));
    }

    private void serve(Environment environment) {
        try {
            if (!Worker.serve(environment)) {
                throw new TempoException(inbound.firstLoss.getNow("Node 0 is lost."));
            }
            served.complete(null);
        } catch (RuntimeException | Error e) {
            served.completeExceptionally(e);
        }
    }
}
