package io.tempo.internal.address;

import io.tempo.TempoProxy;
import io.tempo.internal.codec.Immutable;
import java.io.Serializable;

/** What every proxy really is. */
public sealed interface Ref extends TempoProxy, Immutable, Serializable permits ChareRef, CollectionRef {
    Id id();
}
