package io.tempo.pekko.internal.config;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.nio.file.Files;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.util.HexFormat;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/** The secret that the nodes of a job share. It never travels on a network: only values derived from it do. */
public final class Secret {
    public static final int SIGNATURE_BYTES = 32;

    private static final String ALGORITHM = "HmacSHA256";
    private static final String VARIABLE = "TEMPO_SECRET";
    private static final int MIN_LENGTH = 16;

    private final String text;

    public Secret(String text) {
        this.text = text;
    }

    /** Generates a secret for a job with no seed, and otherwise reads the one that the user gave. */
    public static Secret of(ClusterSettings settings) {
        if (settings.seed == null) {
            return new Secret(randomText());
        }
        boolean isInFile = !settings.text("secret-file").isEmpty();
        String text = (isInFile ? readFile(settings) : requireNonNullElse(System.getenv(VARIABLE), "")).strip();
        if (text.isEmpty() && !isInFile && settings.tls != null) {
            return new Secret("The certificates keep strangers out.");
        }
        if (text.length() < MIN_LENGTH) {
            throw settings.bad(
                    "secret-file",
                    "a job with a seed needs TLS or a secret of at least " + MIN_LENGTH + " characters, in this file"
                            + " or in the variable " + VARIABLE + ", and has one of " + text.length()
                            + ". `openssl rand -hex 32` makes one.");
        }
        return new Secret(text);
    }

    private static String readFile(ClusterSettings settings) {
        try {
            return Files.readString(settings.file("secret-file"));
        } catch (IOException e) {
            throw settings.bad("secret-file", "the file cannot be read as UTF-8 text: " + e);
        }
    }

    public static String randomText() {
        byte[] bytes = new byte[SIGNATURE_BYTES];
        new SecureRandom().nextBytes(bytes);
        return HexFormat.of().formatHex(bytes);
    }

    /** Returns the secret itself. Use it only for the pipe to a worker that this JVM starts. */
    public String reveal() {
        return text;
    }

    /** Derives the secret of one run, so that traffic recorded in one job cannot be used in the next. */
    public Secret forJob(String salt) {
        return new Secret(HexFormat.of().formatHex(derive("job " + salt)));
    }

    public byte[] derive(String purpose) {
        return sign(purpose, new byte[0]);
    }

    public byte[] sign(String purpose, byte[] content) {
        try {
            Mac mac = Mac.getInstance(ALGORITHM);
            mac.init(new SecretKeySpec(text.getBytes(UTF_8), ALGORITHM));
            mac.update((purpose + '\0').getBytes(UTF_8));
            return mac.doFinal(content);
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("Every JDK has " + ALGORITHM + ".", e);
        }
    }
}
