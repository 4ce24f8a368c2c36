package io.tempo.pekko.internal.join;

import io.tempo.TempoException;
import io.tempo.pekko.internal.classes.ClassClient;
import io.tempo.pekko.internal.classes.Fetch;
import io.tempo.pekko.internal.config.ClusterSettings;
import io.tempo.pekko.internal.config.Endpoint;
import io.tempo.pekko.internal.wire.Inbound;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CancellationException;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A worker's side of the protocol in {@link JoinMessage}: it asks node 0 for a place in the job. */
public final class JoinClient {
    private static final long REPEAT_MILLIS = 250;

    /** After this many Hellos in a row with no answer, a node 0 that has answered before is taken to be gone. */
    private static final int UNANSWERED_UNTIL_GONE = 8;

    private final ClusterSettings settings;
    private final JoinTransport transport;
    private final Endpoint seed;
    private final String nonce;
    private final BlockingQueue<JoinMessage.Answer> answers = new LinkedBlockingQueue<>();
    private volatile Consumer<Fetch.Page> pages = page -> {};
    private String salt = "";
    private boolean isAdmitted;
    private @Nullable String delay;
    private int unanswered;

    public JoinClient(ClusterSettings settings, JoinTransport transport, Endpoint seed, String nonce) {
        this.nonce = nonce;
        this.settings = settings;
        this.transport = transport;
        this.seed = seed;
    }

    /**
     * Blocks until node 0 starts the job, and then starts the transport. If node 0 falls silent meanwhile, its successor gets
     * a join timeout of its own.
     *
     * @throws SeedRestartedException if this transport has joined the cluster of a node 0 that now has a successor
     */
    public JoinMessage.Start join(Fingerprint fingerprint) {
        transport.receive(message -> {
            if (message instanceof JoinMessage.Answer answer && answer.nonce().equals(nonce)) {
                answers.add(answer);
            } else if (message instanceof JoinMessage.ClassPage answer
                    && answer.nonce().equals(nonce)) {
                pages.accept(answer.page());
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

    /** Once the worker has joined, returns its way to fetch classes from node 0. */
    public ClassClient classClient(Inbound inbound) {
        ClassClient client = new ClassClient(
                fetch -> transport.tell(seed, new JoinMessage.ClassRequest(nonce, fetch)),
                inbound,
                settings.failureTimeout.multipliedBy(2));
        pages = client::onPage;
        return client;
    }

    private JoinMessage.Start awaitStart(Fingerprint fingerprint) throws InterruptedException {
        long deadlineNanos = newDeadlineNanos();
        sendHello(fingerprint);
        while (true) {
            JoinMessage.Answer answer = answers.poll(REPEAT_MILLIS, TimeUnit.MILLISECONDS);
            unanswered = answer == null ? unanswered + 1 : 0;
            switch (answer) {
                case JoinMessage.Start start -> {
                    return start;
                }
                case JoinMessage.Refusal refusal -> throw new TempoException(refusal.reason());
                case JoinMessage.Challenge challenge -> {
                    if (!salt.equals(challenge.salt())) {
                        if (isAdmitted) {
                            throw new SeedRestartedException(seed);
                        }
                        delay = null;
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
                    if (!salt.isEmpty() && unanswered == UNANSWERED_UNTIL_GONE) {
                        deadlineNanos = newDeadlineNanos();
                    }
                    failIfLostOrTimedOut(deadlineNanos);
                    sendHello(fingerprint);
                }
            }
        }
    }

    private long newDeadlineNanos() {
        return System.nanoTime() + settings.joinTimeout.toNanos();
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
            String within =
                    " within " + ClusterSettings.describe(settings.joinTimeout) + " (tempo.cluster.join-timeout).";
            if (!salt.isEmpty() && unanswered >= UNANSWERED_UNTIL_GONE) {
                throw new TempoException("Node 0 at " + seed
                        + " has stopped answering while this worker joined it, and was not back" + within);
            }
            if (delay != null) {
                throw new TempoException(delay);
            }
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
