package io.tempo.pekko;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;

/** A new key and a certificate as PEM files. */
record Certificates(Path key, Path certificate) {
    private static final String PASSWORD = "changeit";

    /** {@code options} are for {@code keytool}. They may have the key {@code -signer} of an earlier call sign this one. */
    static Certificates create(Path folder, String name, String subject, String... options) throws Exception {
        Path storeFile = folder.resolve("keys.p12");
        List<String> command = new ArrayList<>(List.of(Jobs.tool("keytool"), "-J-XX:TieredStopAtLevel=1"));
        command.addAll(List.of("-genkeypair", "-keyalg", "RSA", "-keysize", "2048", "-dname", subject, "-alias", name));
        command.addAll(List.of("-keystore", storeFile.toString(), "-storepass", PASSWORD));
        command.addAll(List.of(options));
        assertThat(new ProcessBuilder(command).start().waitFor()).isZero();
        KeyStore store = KeyStore.getInstance(storeFile.toFile(), PASSWORD.toCharArray());
        byte[] key = store.getKey(name, PASSWORD.toCharArray()).getEncoded();
        byte[] certificate = store.getCertificate(name).getEncoded();
        return new Certificates(
                write(folder.resolve(name + ".key"), "PRIVATE KEY", key),
                write(folder.resolve(name + ".crt"), "CERTIFICATE", certificate));
    }

    static Certificates create(Path folder, String name) throws Exception {
        return create(Files.createTempDirectory(folder, name), name, "CN=tempo");
    }

    private static Path write(Path file, String label, byte[] content) throws IOException {
        String body = Base64.getMimeEncoder(64, new byte[] {'\n'}).encodeToString(content);
        return Files.writeString(file, "-----BEGIN " + label + "-----\n" + body + "\n-----END " + label + "-----\n");
    }

    String settings() {
        return settings(this);
    }

    String settings(Certificates authority) {
        return "tls { key-file = \"%s\", cert-file = \"%s\", ca-file = \"%s\" }\n"
                .formatted(key, certificate, authority.certificate);
    }
}
