package io.tempo.pekko.internal.config;

import static java.util.Objects.requireNonNullElse;

import io.tempo.TempoException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.security.interfaces.RSAKey;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import javax.naming.InvalidNameException;
import javax.naming.ldap.LdapName;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509TrustManager;
import org.apache.pekko.pki.pem.DERPrivateKeyLoader;
import org.apache.pekko.pki.pem.PEMDecoder;

/**
 * A node's PEM files. Tempo checks them at the start, because Pekko reads them only when it connects, and an error in
 * them would then look like a peer that does not answer.
 */
public record TlsFiles(
        Path keyFile, Path certFile, Path caFile, X509Certificate certificate, X509Certificate authority) {
    private static final String KEY = "tls.key-file";
    private static final String CERT = "tls.cert-file";
    private static final String CA = "tls.ca-file";
    private static final int FEWEST_KEY_BITS = 1024;

    /** The number of the kind of alternative name that is a DNS name, from RFC 5280. */
    private static final Integer DNS_NAME = 2;

    static boolean areNamed(ClusterSettings settings) {
        return !(settings.text(KEY) + settings.text(CERT) + settings.text(CA)).isEmpty();
    }

    /** Throws unless the three files fit together, and another node with the same files would accept this one. */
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
            throw settings.bad(
                    CERT,
                    "the authority in " + settings.file(CA)
                            + " did not sign this certificate. Only the first certificate of each file counts.");
        }
        if (own.getModulus().bitLength() < FEWEST_KEY_BITS) {
            throw settings.bad(
                    KEY, "a key of " + own.getModulus().bitLength() + " bits is too short for TLS. Use 2048 or more.");
        }
        if (namesOf(certificate).isEmpty()) {
            throw settings.bad(
                    CERT,
                    "this certificate has no common name and no DNS name, and nodes accept each other only if they"
                            + " share one. An IP address does not count.");
        }
        TlsFiles files =
                new TlsFiles(settings.file(KEY), settings.file(CERT), settings.file(CA), certificate, authority);
        files.checkUsage(settings);
        return files;
    }

    private void checkUsage(ClusterSettings settings) {
        X509TrustManager peer = trustManager();
        X509Certificate[] chain = {certificate, authority};
        try {
            // TLS 1.3 gives these names for the kind of authentication.
            peer.checkClientTrusted(chain, "RSA");
            peer.checkServerTrusted(chain, "UNKNOWN");
        } catch (CertificateException e) {
            throw settings.bad(
                    CERT,
                    "each node is both a TLS client and a TLS server, and the others would refuse this certificate: "
                            + e.getMessage());
        }
    }

    /** Returns the names that Pekko compares: the common name, and the alternative names that are DNS names. */
    static Set<String> namesOf(X509Certificate certificate) {
        Set<String> names = new TreeSet<>();
        try {
            new LdapName(certificate.getSubjectX500Principal().getName())
                    .getRdns().stream()
                            .filter(part -> part.getType().equalsIgnoreCase("CN"))
                            .findFirst()
                            .ifPresent(part -> names.add(part.getValue().toString()));
            for (List<?> name : requireNonNullElse(certificate.getSubjectAlternativeNames(), List.<List<?>>of())) {
                if (DNS_NAME.equals(name.getFirst())) {
                    names.add(String.valueOf(name.get(1)));
                }
            }
        } catch (InvalidNameException | CertificateException e) {
            throw new TempoException("The names of a certificate cannot be read: " + e.getMessage(), e);
        }
        return names;
    }

    /** Returns an unconnected socket that trusts only the authority, and has no certificate of its own. */
    SSLSocket newSocket() throws IOException {
        try {
            SSLContext context = SSLContext.getInstance("TLSv1.3");
            context.init(null, new TrustManager[] {trustManager()}, null);
            return (SSLSocket) context.getSocketFactory().createSocket();
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("This JDK has no TLS 1.3.", e);
        }
    }

    private X509TrustManager trustManager() {
        try {
            KeyStore trusted = KeyStore.getInstance(KeyStore.getDefaultType());
            trusted.load(null, null);
            trusted.setCertificateEntry("authority", authority);
            TrustManagerFactory factory = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
            factory.init(trusted);
            return (X509TrustManager) factory.getTrustManagers()[0];
        } catch (IOException | GeneralSecurityException e) {
            throw new IllegalStateException("This JDK cannot check certificates.", e);
        }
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
