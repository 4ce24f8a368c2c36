package io.tempo.pekko.internal.join;

import io.tempo.TempoException;
import io.tempo.pekko.internal.config.ClusterSettings;
import io.tempo.pekko.internal.config.Endpoint;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CancellationException;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** A worker's side of the protocol in {@link JoinMessage}: it asks node 0 for a place in the job. */
public final class JoinClient {
    private static final long REPEAT_MILLIS = 250;

    private final ClusterSettings settings;
    private final JoinTransport transport;
    private final Endpoint seed;
    private final String nonce;
    private final BlockingQueue<JoinMessage.Answer> answers = new LinkedBlockingQueue<>();
    private String salt = "";
    private boolean isAdmitted;
    private @Nullable String delay;

    public JoinClient(ClusterSettings settings, JoinTransport transport, Endpoint seed, String nonce) {
        this.nonce = nonce;
        this.settings = settings;
        this.transport = transport;
        this.seed = seed;
    }

    /** Blocks until node 0 starts the job, and then starts the transport. */
    public JoinMessage.Start join(Fingerprint fingerprint) {
        transport.receive(message -> {
            if (message instanceof JoinMessage.Answer answer && answer.nonce().equals(nonce)) {
                answers.add(answer);
            }
        });
        try {
            JoinMessage.Start start = awaitStart(fingerprint);
            transport.start(start.index(), start.endpoints());
            return start;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new CancellationException(
                    JoinServer.nameOf(transport.node()) + " was interrupted while it joined the job.");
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
                case JoinMessage.Delay later -> delay = later.reason();
                case JoinMessage.Admission admission -> {
                    delay = null;
                    if (!isAdmitted) {
                        isAdmitted = true;
                        transport.joinCluster(seed, salt);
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
        transport.tell(
                seed,
                new JoinMessage.Hello(
                        nonce,
                        salt,
                        transport.node(),
                        transport.endpoint(),
                        salt.isEmpty() ? Fingerprint.NONE : fingerprint));
    }

    private void failIfLostOrTimedOut(long deadlineNanos) {
        String loss = transport.firstLoss();
        if (loss != null) {
            throw new TempoException(loss);
        }
        if (System.nanoTime() - deadlineNanos > 0) {
            if (delay != null) {
                throw new TempoException(delay);
            }
            String within =
                    " within " + ClusterSettings.describe(settings.joinTimeout) + " (tempo.cluster.join-timeout).";
            throw new TempoException(
                    isAdmitted
                            ? "Node 0 at " + seed + " admitted "
                                    + (transport.node() == 0 ? "this worker" : "node " + transport.node())
                                    + ", but did not start the job" + within + " Are all the other nodes running?"
                            : JoinServer.nameOf(transport.node()) + " got no answer from node 0 at " + seed + within
                                    + " Is node 0 running, with the same seed and secret or certificates, and can it"
                                    + " reach " + transport.endpoint() + "?");
        }
    }
}
