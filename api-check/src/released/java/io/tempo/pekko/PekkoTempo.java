package io.tempo.pekko;

import com.typesafe.config.Config;
import io.tempo.Tempo;
import java.util.concurrent.CompletableFuture;
import org.apache.pekko.actor.ClassicActorSystemProvider;

public final class PekkoTempo {
    public static Tempo start(ClassicActorSystemProvider system) {
        throw null;
    }

    public static Tempo start(ClassicActorSystemProvider system, Config overrides) {
        throw null;
    }

    public static CompletableFuture<Void> serve(ClassicActorSystemProvider system) {
        throw null;
    }

    private PekkoTempo() {}
}
