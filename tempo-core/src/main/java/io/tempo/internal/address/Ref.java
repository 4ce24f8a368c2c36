package io.tempo.internal.address;

import static java.util.Objects.requireNonNull;

import io.tempo.TempoProxy;
import io.tempo.internal.codec.value.Immutable;
import java.io.Serializable;

/** The address that implements a {@link TempoProxy}. */
public sealed interface Ref extends TempoProxy, Immutable, Serializable permits ChareRef, CollectionRef {
    Id id();

    /** A proxy that is more than an address. */
    interface Holder {
        ChareRef address();
    }

    /** Returns the address behind a proxy that the program gave. */
    static Ref of(TempoProxy proxy) {
        if (proxy instanceof Ref ref) {
            return ref;
        }
        if (proxy instanceof Holder holder) {
            return holder.address();
        }
        throw new IllegalArgumentException("A proxy comes from Tempo, and cannot be a "
                + requireNonNull(proxy, "proxy").getClass().getName() + ".");
    }
}
