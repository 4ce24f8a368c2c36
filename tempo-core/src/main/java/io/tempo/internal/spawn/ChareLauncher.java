package io.tempo.internal.spawn;

import io.tempo.Body;
import io.tempo.Chare;
import io.tempo.internal.address.Id;
import io.tempo.internal.address.Ref;
import io.tempo.internal.chare.ChareSet;
import io.tempo.internal.chare.Directory;
import io.tempo.internal.chare.LocalChare;
import io.tempo.internal.chare.MemberListener;
import io.tempo.internal.team.CollectiveState;
import io.tempo.internal.team.Rendezvous;
import io.tempo.internal.team.Team;
import io.tempo.internal.team.TeamServices;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Makes and starts the chares of a creation that belong on this node. */
public final class ChareLauncher {
    private final Directory directory;
    private final Function<ChareSet, MemberListener> newCollectiveState;
    private final ContextFactory contexts;

    public ChareLauncher(Directory directory, TeamServices teams, ContextFactory contexts) {
        this.directory = directory;
        this.newCollectiveState = set -> new CollectiveState(set, teams);
        this.contexts = contexts;
    }

    /** Makes the chares, which can receive messages from now on. */
    public ChareSet register(Ref ref, @Nullable Id owner) {
        return directory.create(ref, owner, newCollectiveState);
    }

    /** Starts the chares in the order of their slots, each with the body that {@code bodyOf} gives for it. */
    public void start(ChareSet set, Function<LocalChare, Body<Chare>> bodyOf) {
        Rendezvous firstCall = set.collection == null ? null : new Team(set, set.collection).firstRendezvous();
        set.forEachLive(chare -> chare.start(bodyOf.apply(chare), contexts.create(chare, firstCall)));
    }
}
