package io.tempo.pekko.internal.tcp;

import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLSession;

/** Supplies what a direct connection needs for mutual TLS. */
public interface TlsEngines {
    /** Returns an engine that presents this node's certificate and demands the peer's. */
    SSLEngine newEngine(boolean isClient);

    /** Throws unless the peer of a finished handshake may take part in the job. */
    void verify(SSLSession session) throws SSLException;
}
