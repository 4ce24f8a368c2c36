package io.tempo.pekko;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.typesafe.config.ConfigException;
import io.tempo.Tempo;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.net.SocketException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.security.cert.CertificateFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Future;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.TrustManagerFactory;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A peer without the secret or the certificate cannot join, and does not disturb the job. */
class UnauthenticatedPeerTest {
    private static String ourSecret;
    private static String theirSecret;
    private static Certificates ours;
    private static Certificates theirs;

    @BeforeAll
    static void makeCredentials(@TempDir Path folder) throws Exception {
        ourSecret = SeededJob.secretIn(folder, "the secret of this job");
        theirSecret = SeededJob.secretIn(folder, "the secret of another job");
        Future<Certificates> other = Jobs.inBackground(() -> Certificates.create(folder, "theirs"));
        ours = Certificates.create(folder, "ours");
        theirs = other.get();
    }

    @ParameterizedTest
    @ValueSource(strings = {"direct", "artery", "tls"})
    void aPeerWithOtherCredentialsCannotJoinOrHarmTheJob(String kind) throws Exception {
        boolean isTls = kind.equals("tls");
        SeededJob job = new SeededJob(2, isTls ? ours.settings() : ourSecret + "link = " + kind);
        int dataPort = Jobs.freePort();
        Future<Tempo> starting = Jobs.inBackground(() -> job.startMain("data-port = " + dataPort));

        Future<Boolean> unauthenticated =
                job.startWorker(1, isTls ? theirs.settings() : theirSecret + "join-timeout = 2s");
        assertThatThrownBy(unauthenticated::get)
                .hasMessageContaining(
                        isTls
                                ? "is not valid under the authority in " + theirs.certificate()
                                : "Node 1 got no answer from node 0 at " + job.seed);
        assertThat(starting).isNotDone();

        Future<Boolean> worker = job.startWorker(1, "");
        try (Tempo main = starting.get()) {
            for (int port : kind.equals("artery") ? List.of(job.port) : List.of(job.port, dataPort)) {
                for (byte[] garbage : garbage()) {
                    sendAndExpectClose(port, garbage);
                }
            }
            assertThat(SeededJob.countNodes(main)).containsExactly(2, 2);
        }
        assertThat(worker.get()).isTrue();
    }

    @Test
    void theDataPortOfAJobUnderTlsSpeaksTlsAndDemandsACertificate() throws Exception {
        SeededJob job = new SeededJob(2, ours.settings() + "link = direct");
        int dataPort = Jobs.freePort();
        Future<Boolean> worker = job.startWorker(1, "");
        KeyStore trusted = KeyStore.getInstance(KeyStore.getDefaultType());
        trusted.load(null, null);
        try (InputStream in = Files.newInputStream(ours.certificate())) {
            trusted.setCertificateEntry(
                    "node", CertificateFactory.getInstance("X.509").generateCertificate(in));
        }
        TrustManagerFactory trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
        trust.init(trusted);
        SSLContext withoutCertificate = SSLContext.getInstance("TLS");
        withoutCertificate.init(null, trust.getTrustManagers(), null);
        try (Tempo main = job.startMain("data-port = " + dataPort);
                SSLSocket stranger = (SSLSocket) withoutCertificate
                        .getSocketFactory()
                        .createSocket(InetAddress.getLoopbackAddress(), dataPort)) {
            // In TLS 1.3, a client finishes its side of the handshake before the server has checked it.
            Throwable refusal = catchThrowable(() -> {
                stranger.startHandshake();
                assertThat(stranger.getSession().getProtocol()).isEqualTo("TLSv1.3");
                if (stranger.getInputStream().read() < 0) {
                    throw new EOFException();
                }
            });
            assertThat(refusal).isInstanceOf(IOException.class);
            assertThat(SeededJob.countNodes(main)).containsExactly(2, 2);
        }
        assertThat(worker.get()).isTrue();
    }

    @Test
    void idleConnectionsToTheDataPortAreClosed() throws Exception {
        SeededJob job = new SeededJob(2, ourSecret);
        int dataPort = Jobs.freePort();
        Future<Boolean> worker = job.startWorker(1, "");
        List<Socket> sockets = new ArrayList<>();
        try (Tempo main = job.startMain("data-port = " + dataPort)) {
            for (int i = 0; i < 300; i++) {
                sockets.add(new Socket(InetAddress.getLoopbackAddress(), dataPort));
            }
            assertThat(SeededJob.countNodes(main)).containsExactly(2, 2);
            for (Socket socket : sockets) {
                assertThat(socket.getInputStream().read()).isEqualTo(-1);
            }
        } finally {
            for (Socket socket : sockets) {
                socket.close();
            }
        }
        assertThat(worker.get()).isTrue();
    }

    @Test
    void tlsFilesThatDoNotFitTogetherAreNamed() {
        assertRefused("tls.key-file = \"" + theirs.key() + "\"", "this is not the key of the certificate");
        assertRefused("tls.key-file = \"" + ours.certificate() + "\"", "holds no unencrypted RSA key");
        assertRefused("tls.ca-file = \"" + theirs.certificate() + "\"", "did not sign this certificate");
        assertRefused("tls.cert-file = \"" + ours.key() + "\"", "holds no valid certificate");
    }

    private static void assertRefused(String change, String problem) {
        assertThatThrownBy(() -> Jobs.start(2, ours.settings() + change))
                .isInstanceOf(ConfigException.class)
                .hasMessageContaining(problem);
    }

    /** Random bytes, a web request, a frame of 2 GiB for stock Artery, and a handshake with a wrong signature. */
    private static List<byte[]> garbage() {
        List<byte[]> all = new ArrayList<>();
        Random random = new Random(1);
        for (int i = 0; i < 20; i++) {
            byte[] noise = new byte[100_000];
            random.nextBytes(noise);
            all.add(noise);
        }
        all.add("GET / HTTP/1.1\r\n".repeat(10).getBytes(US_ASCII));
        all.add(ByteBuffer.allocate(100_000)
                .put("AKKA\2".getBytes(US_ASCII))
                .putInt(Integer.reverseBytes(Integer.MAX_VALUE))
                .array());
        all.add(ByteBuffer.allocate(100_000).putInt(1).putInt(0).putLong(99).array());
        return all;
    }

    private static void sendAndExpectClose(int port, byte[] bytes) throws IOException {
        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
            try {
                socket.getOutputStream().write(bytes);
                assertThat(socket.getInputStream().readAllBytes())
                        .as("the answer, which is at most a TLS alert")
                        .hasSizeLessThan(8);
            } catch (SocketException reset) {
                assertThat(reset).hasMessageMatching("(?i).*(reset|broken pipe|abort).*");
            }
        }
    }
}
