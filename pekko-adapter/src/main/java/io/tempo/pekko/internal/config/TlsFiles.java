package io.tempo.pekko.internal.config;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.PrivateKey;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.security.interfaces.RSAKey;
import org.apache.pekko.pki.pem.DERPrivateKeyLoader;
import org.apache.pekko.pki.pem.PEMDecoder;

/**
 * A node's PEM files. Tempo checks them at the start, because Pekko reads them only when it connects, and an error in
 * them would then look like a peer that does not answer.
 */
public record TlsFiles(Path keyFile, Path certFile, Path caFile) {
    private static final String KEY = "tls.key-file";
    private static final String CERT = "tls.cert-file";
    private static final String CA = "tls.ca-file";

    static boolean areNamed(ClusterSettings settings) {
        return !(settings.text(KEY) + settings.text(CERT) + settings.text(CA)).isEmpty();
    }

    /** Throws unless the three files fit together. */
    static TlsFiles checked(ClusterSettings settings) {
        PrivateKey key = readKey(settings);
        X509Certificate certificate = readCertificate(settings, CERT);
        X509Certificate authority = readCertificate(settings, CA);
        if (!(key instanceof RSAKey own
                && certificate.getPublicKey() instanceof RSAKey certified
                && own.getModulus().equals(certified.getModulus()))) {
            throw settings.bad(KEY, "this is not the key of the certificate in " + settings.file(CERT) + ".");
        }
        try {
            certificate.verify(authority.getPublicKey());
        } catch (GeneralSecurityException e) {
            throw settings.bad(CERT, "the authority in " + settings.file(CA) + " did not sign this certificate.");
        }
        return new TlsFiles(settings.file(KEY), settings.file(CERT), settings.file(CA));
    }

    private static PrivateKey readKey(ClusterSettings settings) {
        Path file = settings.file(KEY);
        try {
            return DERPrivateKeyLoader.load(PEMDecoder.decode(Files.readString(file)));
        } catch (Exception e) {
            // The exception is left out, since its message can quote the file.
            throw settings.bad(KEY, file + " holds no unencrypted RSA key in PEM format.");
        }
    }

    private static X509Certificate readCertificate(ClusterSettings settings, String key) {
        try (InputStream in = Files.newInputStream(settings.file(key))) {
            X509Certificate certificate =
                    (X509Certificate) CertificateFactory.getInstance("X.509").generateCertificate(in);
            certificate.checkValidity();
            return certificate;
        } catch (IOException | GeneralSecurityException e) {
            throw settings.bad(key, settings.file(key) + " holds no valid certificate: " + e.getMessage());
        }
    }
}
