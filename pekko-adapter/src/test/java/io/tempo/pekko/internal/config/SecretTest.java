package io.tempo.pekko.internal.config;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SecretTest {
    private static final Secret SECRET = new Secret("a secret of some length");

    /** The expected value is from {@code printf 'purpose\0content' | openssl dgst -sha256 -hmac SECRET}. */
    @Test
    void aSignatureIsTheHmacOfThePurposeAndTheContent() {
        assertThat(HexFormat.of().formatHex(SECRET.sign("purpose", "content".getBytes(UTF_8))))
                .isEqualTo("04bdf1b0a6a217dc42d88399f24844864eba699b127f04e1670f9f18ad101a99");
    }

    @Test
    void theSecretOfARunDependsOnItsSalt() {
        assertThat(SECRET.forJob("one").reveal())
                .isEqualTo(SECRET.forJob("one").reveal())
                .isNotIn(SECRET.forJob("two").reveal(), SECRET.reveal());
    }

    @Test
    void eachJobWithNoSeedGetsANewSecret() {
        ClusterSettings settings = TestSettings.of(2, "");

        assertThat(Secret.of(settings).reveal())
                .hasSize(64)
                .isNotEqualTo(Secret.of(settings).reveal());
    }

    @Test
    void theSecretInAFileIsReadWithoutItsLineBreak(@TempDir Path folder) throws IOException {
        Path file = Files.writeString(folder.resolve("secret"), SECRET.reveal() + "\r\n");
        ClusterSettings settings = TestSettings.of(2, "seed = \"127.0.0.1:7355\", secret-file = \"" + file + "\"");

        assertThat(Secret.of(settings).reveal()).isEqualTo(SECRET.reveal());
    }
}
