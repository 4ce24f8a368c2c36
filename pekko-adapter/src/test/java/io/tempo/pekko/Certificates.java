package io.tempo.pekko;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.Base64;

/** A new key and a certificate that is its own authority, as PEM files. */
record Certificates(Path key, Path certificate) {
    private static final String PASSWORD = "changeit";

    static Certificates create(Path folder, String name) throws Exception {
        Path storeFile = folder.resolve(name + ".p12");
        Process keytool = new ProcessBuilder(
                        Jobs.tool("keytool"),
                        "-genkeypair",
                        "-keyalg",
                        "RSA",
                        "-keysize",
                        "2048",
                        "-dname",
                        "CN=tempo",
                        "-alias",
                        name,
                        "-keystore",
                        storeFile.toString(),
                        "-storepass",
                        PASSWORD)
                .start();
        assertThat(keytool.waitFor()).isZero();
        KeyStore store = KeyStore.getInstance(storeFile.toFile(), PASSWORD.toCharArray());
        byte[] key = store.getKey(name, PASSWORD.toCharArray()).getEncoded();
        byte[] certificate = store.getCertificate(name).getEncoded();
        return new Certificates(
                write(folder.resolve(name + ".key"), "PRIVATE KEY", key),
                write(folder.resolve(name + ".crt"), "CERTIFICATE", certificate));
    }

    private static Path write(Path file, String label, byte[] content) throws IOException {
        String body = Base64.getMimeEncoder(64, new byte[] {'\n'}).encodeToString(content);
        return Files.writeString(file, "-----BEGIN " + label + "-----\n" + body + "\n-----END " + label + "-----\n");
    }

    String settings() {
        return "tls { key-file = \"%s\", cert-file = \"%s\", ca-file = \"%s\" }\n"
                .formatted(key, certificate, certificate);
    }
}
