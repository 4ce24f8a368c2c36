package io.tempo.pekko.internal.config;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.util.Collections;
import java.util.Set;
import javax.net.ssl.SSLHandshakeException;
import javax.net.ssl.SSLSocket;
import org.jspecify.annotations.Nullable;

/**
 * Finds out, while a worker joins, whether node 0's certificate fits the worker's own. Pekko drops a connection whose
 * certificate does not, and tries again, so the worker could not tell that from a node 0 that has not started yet.
 */
public final class SeedCertificateCheck implements AutoCloseable {
    private static final Duration PAUSE = Duration.ofMillis(500);
    private static final int TIMEOUT_MILLIS = 5000;

    private final TlsFiles tls;
    private final Endpoint seed;
    private final Thread thread;
    private volatile @Nullable String problem;

    private SeedCertificateCheck(TlsFiles tls, Endpoint seed) {
        this.tls = tls;
        this.seed = seed;
        thread = Thread.ofVirtual().name("tempo-certificate-check").unstarted(this::run);
    }

    /** Calls the seed in the background, until it has seen a certificate there or is closed. */
    public static SeedCertificateCheck start(TlsFiles tls, Endpoint seed) {
        SeedCertificateCheck check = new SeedCertificateCheck(tls, seed);
        check.thread.start();
        return check;
    }

    /** Returns why this worker can never join, or null if no reason is known. */
    public @Nullable String problem() {
        return problem;
    }

    private void run() {
        try {
            while (!tryToCheck()) {
                Thread.sleep(PAUSE);
            }
        } catch (InterruptedException closed) {
            // The worker has joined, or has given up.
        }
    }

    /** Returns false if the seed has shown no certificate. */
    private boolean tryToCheck() {
        try (SSLSocket socket = tls.newSocket()) {
            socket.connect(new InetSocketAddress(seed.host(), seed.port()), TIMEOUT_MILLIS);
            socket.setSoTimeout(TIMEOUT_MILLIS);
            socket.startHandshake();
            Set<String> theirs =
                    TlsFiles.namesOf((X509Certificate) socket.getSession().getPeerCertificates()[0]);
            Set<String> own = TlsFiles.namesOf(tls.certificate());
            if (Collections.disjoint(theirs, own)) {
                problem = "The certificate of node 0 at " + seed + " has the names " + theirs + ", and "
                        + tls.certFile() + " has " + own + ". The certificates of a job must share a name.";
            }
            return true;
        } catch (SSLHandshakeException e) {
            if (e.getCause() instanceof CertificateException refusal) {
                problem = "The certificate of node 0 at " + seed + " is not valid under the authority in "
                        + tls.caFile() + ". All nodes need the same tempo.cluster.tls.ca-file. The JDK says: "
                        + refusal.getMessage();
            }
            return problem != null;
        } catch (IOException notListeningYet) {
            return false;
        }
    }

    @Override
    public void close() {
        thread.interrupt();
    }
}
