package io.tempo.pekko.internal.standalone;

import io.tempo.TempoException;
import io.tempo.pekko.internal.config.Binding;
import io.tempo.pekko.internal.config.ClusterSettings;
import io.tempo.pekko.internal.config.Endpoint;
import io.tempo.pekko.internal.config.Secret;
import io.tempo.pekko.internal.join.JoinMessage;
import io.tempo.pekko.internal.sync.Uninterruptibly;
import io.tempo.pekko.internal.tcp.TlsEngines;
import java.time.Duration;
import java.util.function.Consumer;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLSession;
import org.apache.pekko.actor.ActorRef;
import org.apache.pekko.actor.ActorSystem;
import org.apache.pekko.actor.Address;
import org.apache.pekko.actor.ExtendedActorSystem;
import org.apache.pekko.actor.Props;
import org.apache.pekko.actor.UntypedAbstractActor;
import org.apache.pekko.cluster.Cluster;
import org.apache.pekko.remote.RemoteTransportException;
import org.apache.pekko.remote.artery.tcp.SSLEngineProvider;
import org.apache.pekko.remote.artery.tcp.ssl.RotatingKeysSSLEngineProvider;
import scala.Option;

/** This JVM's ActorSystem, and its place in the Pekko cluster. Only byte arrays pass between the nodes' actors. */
final class PekkoNode implements AutoCloseable {
    private static final String JOIN_ACTOR = "join";
    private static final Duration TERMINATION_TIMEOUT = Duration.ofSeconds(5);

    /** The bytes of an Artery frame that are reserved for its header, which holds actor paths. */
    private static final int ENVELOPE_BYTES = 2048;

    final ActorSystem system;
    final Cluster cluster;
    final int maxMessageBytes;

    private final Secret secret;

    PekkoNode(ClusterSettings settings, Binding binding, Secret secret) {
        this.secret = secret;
        try {
            system = ActorSystem.create(
                    PekkoConfig.systemName(secret),
                    PekkoConfig.of(settings, binding, secret),
                    PekkoNode.class.getClassLoader());
        } catch (RemoteTransportException e) {
            throw binding.cannotListen(binding.port(), e);
        }
        try {
            cluster = Cluster.get(system);
            long frameBytes = system.settings().config().getBytes("pekko.remote.artery.advanced.maximum-frame-size");
            maxMessageBytes = Math.toIntExact(frameBytes - ENVELOPE_BYTES);
        } catch (RuntimeException | Error e) {
            close();
            throw e;
        }
    }

    /** Returns engines with the certificates and the checks of Artery's own connections. */
    TlsEngines tlsEngines() {
        SSLEngineProvider provider = new RotatingKeysSSLEngineProvider(system);
        return new TlsEngines() {
            // The checks are of the certificates alone, and not of host names. An unnamed peer also resumes no session.
            @Override
            public SSLEngine newEngine(boolean isClient) {
                return isClient ? provider.createClientSSLEngine(null, -1) : provider.createServerSSLEngine(null, -1);
            }

            @Override
            public void verify(SSLSession session) throws SSLException {
                Option<Throwable> problem = provider.verifyClientSession("", session);
                if (problem.isDefined()) {
                    throw new SSLException(problem.get());
                }
            }
        };
    }

    boolean isReachable(Address node) {
        return !cluster.isTerminated()
                && cluster.state().getUnreachable().stream()
                        .noneMatch(member -> member.address().equals(node));
    }

    int port() {
        return cluster.selfAddress().getPort().orElseThrow();
    }

    Address addressOf(Endpoint node) {
        return new Address("pekko", system.name(), node.host(), node.port());
    }

    /** Starts the actor {@code name}, which hands {@code handler} the arrays that it gets, one at a time. */
    ActorRef receive(String name, Consumer<byte[]> handler) {
        return system.actorOf(Props.create(Receiver.class, () -> new Receiver(handler)), name);
    }

    ActorRef actorAt(Endpoint node, String name) {
        return ((ExtendedActorSystem) system).provider().resolveActorRef(addressOf(node) + "/user/" + name);
    }

    void receiveJoinMessages(Consumer<JoinMessage> handler) {
        receive(JOIN_ACTOR, signed -> {
            JoinMessage message = JoinMessage.fromSignedBytes(signed, secret);
            if (message != null) {
                handler.accept(message);
            }
        });
    }

    void tell(Endpoint node, JoinMessage message) {
        byte[] signed = message.toSignedBytes(secret);
        if (signed.length > maxMessageBytes) {
            throw new TempoException("The job's settings or its list of packages take " + signed.length
                    + " bytes compressed, and a node can be sent at most " + maxMessageBytes + " when it joins.");
        }
        actorAt(node, JOIN_ACTOR).tell(signed, ActorRef.noSender());
    }

    @Override
    public void close() {
        system.terminate();
        Uninterruptibly.await(system.getWhenTerminated(), TERMINATION_TIMEOUT);
    }

    private static final class Receiver extends UntypedAbstractActor {
        private final Consumer<byte[]> handler;

        Receiver(Consumer<byte[]> handler) {
            this.handler = handler;
        }

        @Override
        public void onReceive(Object message) {
            try {
                if (message instanceof byte[] bytes) {
                    handler.accept(bytes);
                }
            } catch (OutOfMemoryError messageIsLost) {
                // If this error escaped, Pekko would terminate the ActorSystem. The lost message is sent again.
            }
        }
    }
}
