package io.tempo.internal.actor;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tempo.DeadlockException;
import io.tempo.PeerFailedException;
import io.tempo.internal.address.ChareRef;
import io.tempo.internal.address.CollectionRef;
import io.tempo.internal.chare.LocalChare;
import io.tempo.internal.testing.ManualCluster;
import io.tempo.internal.testing.NodeParts;
import java.io.IOException;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class PendingCallTest {
    @AutoClose
    private final ManualCluster cluster = new ManualCluster(2);

    private final NodeParts node = cluster.node(0);
    private final LocalChare caller = cluster.newMain();
    private final CollectionRef actors = cluster.newArray(1);
    private boolean isDeferred;
    private final PendingCall call = new PendingCall(
            node.context,
            1,
            new EntryCall(actors, null, "size", EntryCall.Result.VALUE),
            null,
            new PendingCall.Registry() {
                @Override
                public boolean isDeferred(long ticket, ChareRef actor) {
                    return isDeferred;
                }

                @Override
                public void onDone(long ticket) {}
            });

    private void reply(int index, String result) {
        call.take(new Reply(call.ticket, actors.at(index), node.context.codec().encode(result), true, false));
    }

    @Test
    void aCallToAllIsDoneWithTheLastReplyAndGivesTheResultsByIndex() {
        reply(1, "one");
        assertThat(call.done.hasFired()).isFalse();
        reply(0, "zero");
        assertThat(call.done.hasFired()).isTrue();
        assertThat(call.results(caller)).containsExactly("zero", "one");
    }

    @Test
    void theFirstFailureEndsTheCallAndALaterReplyDoesNotHideIt() {
        IOException thrown = new IOException("no disk");
        call.take(new Reply(call.ticket, actors.at(0), thrown, false, true));
        assertThat(call.done.hasFired()).isTrue();
        reply(1, "one");
        assertThatThrownBy(() -> call.results(caller)).isSameAs(thrown);
    }

    @Test
    void anActorsEndFailsTheCallOnlyIfItHasNotReplied() {
        call.watchForEnds(node.deathWatch::ending);
        reply(0, "zero");
        cluster.finish(cluster.member(actors, 0));
        assertThat(call.done.hasFired()).isFalse();
        cluster.finish(cluster.member(actors, 1));
        assertThatThrownBy(() -> call.results(caller))
                .isInstanceOf(PeerFailedException.class)
                .hasMessageEndingWith("member 1 of " + actors + " has ended.");
    }

    @Test
    void anActorMayWaitForItsOwnReplyOnlyIfItHasDeferredThatReply() {
        assertThatThrownBy(() -> call.checkNotWaitingForItself(actors.at(0))).isInstanceOf(DeadlockException.class);
        isDeferred = true;
        assertThatCode(() -> call.checkNotWaitingForItself(actors.at(0))).doesNotThrowAnyException();
    }
}
