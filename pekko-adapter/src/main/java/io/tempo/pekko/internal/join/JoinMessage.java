package io.tempo.pekko.internal.join;

import io.tempo.pekko.internal.classes.Fetch;
import io.tempo.pekko.internal.classes.MissingClasses;
import io.tempo.pekko.internal.config.Endpoint;
import io.tempo.pekko.internal.config.JobIdentity;
import io.tempo.pekko.internal.config.Secret;
import io.tempo.pekko.internal.wire.Fault;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.List;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.InflaterInputStream;
import org.jspecify.annotations.Nullable;

/**
 * The messages with which nodes join a job and leave it. Each is signed with the secret.
 *
 * <pre>
 * worker                        node 0
 *   Hello, with no salt    -&gt;
 *                          &lt;-   Challenge, with this job's salt
 *   Hello, with the salt   -&gt;
 *                          &lt;-   Refusal, Delay or Admission; the worker then joins the Pekko cluster
 *                          &lt;-   Start, once all have joined, or in a running job once this one has
 *   ClassRequest           -&gt;   at any time after Start, for a class or resource that the worker lacks
 *                          &lt;-   ClassPage
 * </pre>
 *
 * Any message can be lost, so the worker repeats its Hello until it gets Start or Refusal, and node 0 answers each
 * Hello according to its current state. The salt and the worker's nonce are new for each job, so a recorded message
 * cannot be replayed.
 *
 * <p>Messages are in Java's serial form, which holds class names. If these classes are renamed, a node of an older version
 * gets no answer instead of being told that the versions differ.
 */
public sealed interface JoinMessage extends Serializable {
    record Hello(String nonce, String salt, int index, Endpoint endpoint, Fingerprint fingerprint)
            implements JoinMessage {}

    sealed interface Answer extends JoinMessage {
        String nonce();
    }

    record Challenge(String nonce, String salt) implements Answer {}

    record Refusal(String nonce, String reason) implements Answer {}

    /** Says that the running job has no place for the worker yet. {@code reason} is that of the refusal which may follow. */
    record Delay(String nonce, String reason) implements Answer {}

    record Admission(String nonce) implements Answer {}

    /** {@code config} is node 0's settings as text, or null for a worker that already has them. */
    record Start(
            String nonce,
            int index,
            JobIdentity job,
            List<Endpoint> endpoints,
            @Nullable String config,
            MissingClasses missingClasses)
            implements Answer {}

    /** {@code nonce} is that of the worker's Hello. Node 0 ignores a request from any worker that is not in the job. */
    record ClassRequest(String nonce, Fetch fetch) implements JoinMessage {}

    record ClassPage(String nonce, Fetch.Page page) implements JoinMessage {}

    /** {@code fault} is what made the node leave, or null if nothing went wrong on it. */
    record Goodbye(String salt, int index, @Nullable Fault fault) implements JoinMessage {}

    default byte[] toSignedBytes(Secret secret) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ObjectOutputStream out = new ObjectOutputStream(new DeflaterOutputStream(bytes))) {
            out.writeObject(this);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        bytes.writeBytes(secret.sign("join message", bytes.toByteArray()));
        return bytes.toByteArray();
    }

    /**
     * Returns null unless the bytes were signed with the secret. Nothing is decoded before the signature is checked.
     */
    static @Nullable JoinMessage fromSignedBytes(byte[] signed, Secret secret) {
        int contentBytes = Math.max(0, signed.length - Secret.SIGNATURE_BYTES);
        byte[] content = Arrays.copyOf(signed, contentBytes);
        byte[] signature = Arrays.copyOfRange(signed, contentBytes, signed.length);
        if (!MessageDigest.isEqual(secret.sign("join message", content), signature)) {
            return null;
        }
        try (ObjectInputStream in = new ObjectInputStream(new InflaterInputStream(new ByteArrayInputStream(content)))) {
            return (JoinMessage) in.readObject();
        } catch (IOException | ClassNotFoundException e) {
            throw new IllegalStateException(
                    "A node with the job's secret sent a join message that this one cannot read.", e);
        }
    }
}
