package io.tempo.pekko;

import com.typesafe.config.Config;
import io.tempo.TempoException;
import io.tempo.spi.Environment;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CancellationException;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;

/** A worker's side of the exchange in {@link Note}. */
final class Applicant {
    private static final long REPEAT_MILLIS = 250;

    private final ClusterSettings settings;
    private final ClusterWire wire;
    private final Endpoint seed;
    private final String nonce = Secret.randomText();
    private final BlockingQueue<Note.Answer> answers = new LinkedBlockingQueue<>();
    private String salt = "";
    private boolean isAdmitted;

    Applicant(ClusterSettings settings, ClusterWire wire, Endpoint seed) {
        this.settings = settings;
        this.wire = wire;
        this.seed = seed;
    }

    /** Blocks until the job starts. */
    Environment join(ClassLoader classLoader) {
        wire.pekko.receiveNotes(note -> {
            if (note instanceof Note.Answer answer && answer.nonce().equals(nonce)) {
                answers.add(answer);
            } else if (note instanceof Note.Goodbye goodbye) {
                wire.onGoodbye(goodbye);
            }
        });
        try {
            Note.Start start = awaitStart(Fingerprint.of(settings, classLoader));
            Config config = start.config() == null ? settings.config : ClusterSettings.parse(start.config());
            wire.start(start.roster());
            return start.job().environment(config, classLoader, wire);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new CancellationException("Node " + wire.node() + " was interrupted while it joined the job.");
        }
    }

    private Note.Start awaitStart(Fingerprint fingerprint) throws InterruptedException {
        long deadlineNanos = System.nanoTime() + settings.joinTimeout.toNanos();
        greet(fingerprint);
        while (true) {
            switch (answers.poll(REPEAT_MILLIS, TimeUnit.MILLISECONDS)) {
                case Note.Start start -> {
                    return start;
                }
                case Note.Refusal refusal -> throw new TempoException(refusal.reason());
                case Note.Challenge challenge -> {
                    if (!isAdmitted && !salt.equals(challenge.salt())) {
                        salt = challenge.salt();
                        greet(fingerprint);
                    }
                }
                case Note.Admission admission -> {
                    if (!isAdmitted) {
                        isAdmitted = true;
                        wire.join(seed, salt);
                    }
                }
                case null -> {
                    requireHope(deadlineNanos);
                    greet(fingerprint);
                }
            }
        }
    }

    /** The fingerprint waits for the challenge, which shows that it goes to node 0. */
    private void greet(Fingerprint fingerprint) {
        wire.pekko.tell(
                seed,
                new Note.Hello(
                        nonce, salt, wire.node(), wire.endpoint, salt.isEmpty() ? Fingerprint.NONE : fingerprint));
    }

    private void requireHope(long deadlineNanos) {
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
