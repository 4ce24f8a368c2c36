package io.tempo.pekko;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.typesafe.config.ConfigException;
import io.tempo.Tempo;
import java.nio.file.Path;
import java.util.concurrent.Future;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A valid certificate with which no two nodes could connect is refused with its cause, and not at the join timeout. */
class UnusableCertificateTest {
    @TempDir
    private static Path folder;

    private static Certificates authority;

    @BeforeAll
    static void makeAuthority() throws Exception {
        authority = Certificates.create(folder, "authority", "CN=tempo", "-ext", "bc:c");
    }

    @Test
    void aCertificateForServersOnlyIsRefused() throws Exception {
        Certificates server =
                Certificates.create(folder, "server", "CN=server", "-signer", "authority", "-ext", "eku=serverAuth");

        assertRefused(server.settings(authority), "both a TLS client and a TLS server", "client authentication");
    }

    @Test
    void aCertificateWithOnlyAnAddressIsRefused() throws Exception {
        Certificates nameless = Certificates.create(folder, "nameless", "O=shop", "-ext", "san=ip:127.0.0.1");

        assertRefused(nameless.settings(), "no common name and no DNS name");
    }

    @Test
    void aWorkerLearnsThatItSharesNoNameWithNodeZero() throws Exception {
        Certificates other = Certificates.create(folder, "other", "CN=beta", "-signer", "authority");
        SeededJob job = new SeededJob(2, authority.settings());
        Future<Boolean> refused = job.startWorker(1, other.settings(authority));

        try (Tempo main = Tempo.start(Jobs.overrides(1, "max-nodes = 2").withFallback(job.overrides(0, "")))) {
            assertThatThrownBy(refused::get).hasMessageContainingAll("[tempo]", "[beta]", "must share a name");
            assertThat(main.liveNodes()).containsExactly(0);
        }
    }

    private static void assertRefused(String settings, String... cause) {
        assertThatThrownBy(() -> Jobs.start(2, settings))
                .isInstanceOf(ConfigException.class)
                .hasMessageContaining("tempo.cluster.tls.cert-file")
                .hasMessageContainingAll(cause);
    }
}
