package io.tempo.store.internal;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;

/** The hash by which a row is found. A key can be longer than an index of PostgreSQL allows. */
final class KeyHash {
    private KeyHash() {}

    static byte[] of(byte[] key) {
        try {
            return MessageDigest.getInstance("SHA-256").digest(key);
        } catch (NoSuchAlgorithmException e) {
            throw new AssertionError("Every JDK has SHA-256.", e);
        }
    }
}
