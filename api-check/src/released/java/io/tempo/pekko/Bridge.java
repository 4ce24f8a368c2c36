package io.tempo.pekko;

import io.tempo.ChareProxy;
import io.tempo.Tag;
import io.tempo.Tempo;
import org.apache.pekko.actor.ClassicActorSystemProvider;
import org.apache.pekko.actor.typed.ActorRef;

public final class Bridge implements AutoCloseable {
    public static Bridge open(Tempo tempo, ClassicActorSystemProvider system) {
        throw null;
    }

    public synchronized <T> ActorRef<T> refTo(ChareProxy chare, Tag<T> tag) {
        throw null;
    }

    public synchronized <M> PekkoActor<M> expose(ActorRef<M> actor) {
        throw null;
    }

    public void close() {}

    private Bridge() {}
}
