package io.tempo.pekko;

import com.typesafe.config.Config;
import io.tempo.TempoException;
import io.tempo.spi.Environment;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CancellationException;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;

/** A worker's side of the protocol in {@link JoinMessage}: it asks node 0 for a place in the job. */
final class JoinClient {
    private static final long REPEAT_MILLIS = 250;

    private final ClusterSettings settings;
    private final ClusterWire wire;
    private final Endpoint seed;
    private final String nonce = Secret.randomText();
    private final BlockingQueue<JoinMessage.Answer> answers = new LinkedBlockingQueue<>();
    private String salt = "";
    private boolean isAdmitted;

    JoinClient(ClusterSettings settings, ClusterWire wire, Endpoint seed) {
        this.settings = settings;
        this.wire = wire;
        this.seed = seed;
    }

    /** Blocks until the job starts. */
    Environment join(ClassLoader classLoader) {
        wire.pekko.receiveJoinMessages(message -> {
            if (message instanceof JoinMessage.Answer answer && answer.nonce().equals(nonce)) {
                answers.add(answer);
            } else if (message instanceof JoinMessage.Goodbye goodbye) {
                wire.onGoodbye(goodbye);
            }
        });
        try {
            JoinMessage.Start start = awaitStart(Fingerprint.of(settings, classLoader));
            Config config = start.config() == null ? settings.config : ClusterSettings.parse(start.config());
            wire.start(start.endpoints());
            return start.job().environment(config, classLoader, wire);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new CancellationException("Node " + wire.node() + " was interrupted while it joined the job.");
        }
    }

    private JoinMessage.Start awaitStart(Fingerprint fingerprint) throws InterruptedException {
        long deadlineNanos = System.nanoTime() + settings.joinTimeout.toNanos();
        sendHello(fingerprint);
        while (true) {
            switch (answers.poll(REPEAT_MILLIS, TimeUnit.MILLISECONDS)) {
                case JoinMessage.Start start -> {
                    return start;
                }
                case JoinMessage.Refusal refusal -> throw new TempoException(refusal.reason());
                case JoinMessage.Challenge challenge -> {
                    if (!isAdmitted && !salt.equals(challenge.salt())) {
                        salt = challenge.salt();
                        sendHello(fingerprint);
                    }
                }
                case JoinMessage.Admission admission -> {
                    if (!isAdmitted) {
                        isAdmitted = true;
                        wire.join(seed, salt);
                    }
                }
                case null -> {
                    failIfLostOrTimedOut(deadlineNanos);
                    sendHello(fingerprint);
                }
            }
        }
    }

    /** The fingerprint is left out until the challenge has come, since only that shows that node 0 is at the seed. */
    private void sendHello(Fingerprint fingerprint) {
        wire.pekko.tell(
                seed,
                new JoinMessage.Hello(
                        nonce, salt, wire.node(), wire.endpoint, salt.isEmpty() ? Fingerprint.NONE : fingerprint));
    }

    private void failIfLostOrTimedOut(long deadlineNanos) {
        if (wire.inbound.firstLoss.isDone()) {
            throw new TempoException(wire.inbound.firstLoss.join());
        }
        if (System.nanoTime() - deadlineNanos > 0) {
            String within =
                    " within " + ClusterSettings.describe(settings.joinTimeout) + " (tempo.cluster.join-timeout).";
            throw new TempoException(
                    isAdmitted
                            ? "Node 0 at " + seed + " admitted node " + wire.node() + ", but did not start the job"
                                    + within + " Are all the other nodes running?"
                            : "Node " + wire.node() + " got no answer from node 0 at " + seed + within
                                    + " Is node 0 running, with the same seed and secret or certificates, and can it"
                                    + " reach " + wire.endpoint + "?");
        }
    }
}
