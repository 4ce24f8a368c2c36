package io.tempo.internal.chare;

import static org.assertj.core.api.Assertions.assertThat;

import io.tempo.internal.address.ChareRef;
import io.tempo.internal.testing.ManualCluster;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class DirectoryTest {
    @AutoClose
    private final ManualCluster cluster = new ManualCluster(2);

    private final Directory directory = cluster.node(1).directory;
    private final List<String> events = new ArrayList<>();

    private boolean send(ChareRef target, String message) {
        return directory.ifLive(target.id(), set -> events.add(message), () -> events.add(message + " is lost"));
    }

    @Test
    void messagesThatOvertakeACreationAreHeldAndKeepTheirOrder() {
        ChareRef coming = cluster.nextAddress(1);
        assertThat(send(coming, "first")).isTrue();
        send(coming, "second");
        assertThat(events).isEmpty();
        cluster.create(coming);
        send(coming, "third");
        assertThat(events).containsExactly("first", "second", "third");
    }

    @Test
    void heldMessagesAreDeliveredBeforeAnybodyCanFindTheChare() {
        ChareRef coming = cluster.nextAddress(1);
        directory.ifLive(coming.id(), set -> events.add(directory.find(coming.id()) == null ? "hidden" : "visible"));
        cluster.create(coming);
        assertThat(events).containsExactly("hidden");
    }

    @Test
    void aChareThatHasEndedIsNotTakenForOneThatIsStillToCome() {
        LocalChare chare = cluster.newChare(1);
        cluster.finish(chare);
        assertThat(send(chare.ref, "late")).isFalse();
    }

    @Test
    void nothingWaitsForTheCreationsOfALostNode() {
        ChareRef coming = cluster.nextAddress(1);
        send(coming, "held");
        directory.giveUpOnCreationsOf(0);
        assertThat(events).containsExactly("held is lost");
        assertThat(send(coming, "later")).isFalse();
        assertThat(directory.isCreationLost(coming.id())).isTrue();
    }

    @Test
    void aCreationThatComesAfterTheJobsStopIsStoppedAtOnce() {
        cluster.node(1).job.markStopped();
        assertThat(cluster.newChare(1).set.isStopped()).isTrue();
    }
}
