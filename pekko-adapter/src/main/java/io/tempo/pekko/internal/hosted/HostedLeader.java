package io.tempo.pekko.internal.hosted;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.typesafe.config.Config;
import io.tempo.TempoException;
import io.tempo.pekko.internal.config.ClusterSettings;
import io.tempo.pekko.internal.config.JobIdentity;
import io.tempo.spi.Environment;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.apache.pekko.actor.ActorRef;
import org.apache.pekko.actor.Address;
import org.apache.pekko.cluster.Member;

/**
 * Node 0 in an application's ActorSystem. It accepts the first members that offer to serve, and numbers them in the
 * order of their addresses.
 */
final class HostedLeader extends HostedNode {
    private final ClusterSettings settings;
    private final Config shared;
    private final CompletableFuture<Environment> assembled;
    private final JobIdentity job = JobIdentity.startingNow();
    private final long deadlineNanos;
    private final Map<Address, ActorRef> workers = new TreeMap<>(Address.addressOrdering());
    private final Set<ActorRef> ready = new HashSet<>();

    /** The smallest limit of all nodes, since Artery refuses a frame that is too long for either end. */
    private int messageBytes;

    HostedLeader(HostSystem host, ClusterSettings settings, Config shared, CompletableFuture<Environment> assembled) {
        super(host, assembled);
        this.settings = settings;
        this.shared = shared;
        this.assembled = assembled;
        deadlineNanos = System.nanoTime() + settings.joinTimeout.toNanos();
        messageBytes = host.maxMessageBytes();
    }

    @Override
    void onTick() {
        super.onTick();
        if (assembled.isDone()) {
            return;
        }
        if (inbound.firstLoss.isDone()) {
            throw new TempoException(inbound.firstLoss.join());
        }
        if (System.nanoTime() - deadlineNanos > 0) {
            throw new TempoException("The job needs " + settings.nodes + " nodes (tempo.nodes), and had "
                    + (1 + (wire == null ? workers.size() : ready.size())) + " after "
                    + ClusterSettings.describe(settings.joinTimeout) + " (tempo.cluster.join-timeout). Each of the"
                    + " others must have joined this cluster and called PekkoTempo.serve.");
        }
        if (isFull()) {
            startWorkers();
        } else {
            invite();
        }
    }

    private boolean isFull() {
        return workers.size() == settings.nodes - 1;
    }

    private void invite() {
        for (Member member : host.cluster().state().getMembers()) {
            if (!member.address().equals(host.cluster().selfAddress()) && !workers.containsKey(member.address())) {
                host.actorsAt(member.address(), HostedWorker.ROLE).tell(encode(Kind.INVITATION, Map.of()), getSelf());
            }
        }
    }

    @Override
    void onControlMessage(Kind kind, Config fields) {
        Address member = getSender().path().address();
        if (kind == Kind.OFFER && !isFull() && !workers.containsKey(member)) {
            if (!fields.getString("version").equals(VERSION)) {
                throw new TempoException(
                        member + " runs Tempo " + fields.getString("version") + ", and node 0 runs " + VERSION + ".");
            }
            workers.put(member, getContext().watch(getSender()));
            messageBytes = Math.min(messageBytes, fields.getInt("message-bytes"));
            if (isFull()) {
                startWorkers();
            }
        } else if (kind == Kind.READY) {
            ready.add(getSender());
            finishIfReady();
        } else if (kind == Kind.TAKEN) {
            throw new TempoException(member + " offered to serve, and then joined another job.");
        }
    }

    private void startWorkers() {
        List<ActorRef> others = new ArrayList<>(workers.values());
        if (wire == null) {
            List<ActorRef> nodeActors =
                    Stream.concat(Stream.of(getSelf()), others.stream()).toList();
            wire = new HostedWire(host, 0, nodeActors, messageBytes, settings.failureTimeout, inbound);
        }
        for (int i = 0; i < others.size(); i++) {
            if (!ready.contains(others.get(i))) {
                others.get(i).tell(startMessage(i + 1, others), getSelf());
            }
        }
        finishIfReady();
    }

    private String startMessage(int index, List<ActorRef> others) {
        String text = encode(
                Kind.START,
                Map.of(
                        "index", index,
                        "workers",
                                others.stream()
                                        .map(worker -> worker.path().toSerializationFormat())
                                        .toList(),
                        "salt", job.salt(),
                        "start", job.start().toString(),
                        "message-bytes", messageBytes,
                        "settings", shared.root()));
        int bytes = text.getBytes(UTF_8).length;
        if (bytes > messageBytes) {
            throw new TempoException("The job's settings and list of nodes take " + bytes + " bytes, and the cluster's"
                    + " pekko.remote.artery.advanced.maximum-frame-size leaves room for " + messageBytes + ".");
        }
        return text;
    }

    private void finishIfReady() {
        if (wire != null && ready.size() == workers.size() && !assembled.isDone()) {
            assembled.complete(job.environment(settings.config, host.classLoader(), wire));
        }
    }

    @Override
    void onEnded(ActorRef peer) {
        super.onEnded(peer);
        if (wire == null) {
            workers.values().remove(peer);
        }
    }

    @Override
    public void postStop() {
        super.postStop();
        assembled.completeExceptionally(new TempoException("The ActorSystem ended while the nodes were starting."));
    }
}
