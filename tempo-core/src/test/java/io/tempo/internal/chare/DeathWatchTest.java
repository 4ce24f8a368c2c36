package io.tempo.internal.chare;

import static org.assertj.core.api.Assertions.assertThat;

import io.tempo.Ended;
import io.tempo.Tag;
import io.tempo.internal.address.ChareRef;
import io.tempo.internal.address.CollectionRef;
import io.tempo.internal.job.Outcome;
import io.tempo.internal.mailbox.Envelope;
import io.tempo.internal.mailbox.Patterns;
import io.tempo.internal.sync.Signal;
import io.tempo.internal.testing.ManualCluster;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class DeathWatchTest {
    @AutoClose
    private final ManualCluster cluster = new ManualCluster(3);

    private final DeathWatch deathWatch = cluster.node(2).deathWatch;

    @Test
    void aCollectionEndsWithItsLastMemberOnAnyNode() {
        CollectionRef array = cluster.newArray(1);
        Signal<Outcome> ending = deathWatch.ending(array);
        cluster.finish(cluster.member(array, 2));
        cluster.finish(cluster.member(array, 0));
        assertThat(ending.hasFired()).isFalse();
        cluster.finish(cluster.member(array, 1));
        assertThat(ending.value()).isEqualTo(Outcome.CLEAN);
    }

    @Test
    void aChareWhoseCreationIsStillOnItsWayHasNotEnded() {
        ChareRef coming = cluster.nextAddress(1);
        Signal<Outcome> ending = deathWatch.ending(coming);
        cluster.settle();
        assertThat(ending.hasFired()).isFalse();
        cluster.finish(cluster.create(coming));
        assertThat(ending.value()).isEqualTo(Outcome.CLEAN);
    }

    @Test
    void allWhoWaitForOneChareShareOneRequest() {
        ChareRef chare = cluster.newChare(1).ref;
        deathWatch.ending(chare);
        deathWatch.ending(chare.inContext(5));
        assertThat(cluster.node(2).network.packetsSent()).isEqualTo(1);
    }

    @Test
    void aChareOnALostNodeCountsAsFailed() {
        Signal<Outcome> ending = deathWatch.ending(cluster.newChare(1).ref);
        cluster.lose(1);
        assertThat(ending.value().failure().summary).contains("is gone, because node 1 is lost");
    }

    @Test
    void joinsThatAreShorterThanARoundTripGetAnAnswerInTheEnd() {
        LocalChare joiner = cluster.newInbox(2);
        LocalChare chare = cluster.newChare(1);
        cluster.finish(chare);
        assertThat(cluster.call(() -> deathWatch.await(joiner, chare.ref, 0)).result())
                .isNull();
        assertThat(cluster.call(() -> deathWatch.await(joiner, chare.ref, 0)).result())
                .isEqualTo(Outcome.CLEAN);
    }

    @Test
    void aWatchDeliversTheCauseOfAFailureAndCountsAsTellingTheProgram() {
        LocalChare watcher = cluster.newInbox(2);
        LocalChare chare = cluster.newChare(1);
        Tag<Ended> tag = Tag.of("ended");
        deathWatch.watch(watcher, ChareRef.OWN_CONTEXT, chare.ref, tag);
        cluster.fail(chare, new IllegalStateException("broken"));

        Envelope envelope = watcher.mailbox.take(ChareRef.OWN_CONTEXT, Patterns.of(tag));
        assertThat(((EndNotification) envelope.payload()).open(watcher.node).cause())
                .hasMessage("broken");
        assertThat(cluster.node(0).failures.firstUntold()).isNull();
    }
}
