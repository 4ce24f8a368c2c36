package io.tempo.internal.spawn;

import static org.assertj.core.api.Assertions.assertThat;

import io.tempo.ChareProxy;
import io.tempo.internal.chare.LocalChare;
import io.tempo.internal.testing.BlockingCall;
import io.tempo.internal.testing.ManualCluster;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class NameRegistryTest {
    @AutoClose
    private final ManualCluster cluster = new ManualCluster(3);

    private final List<NameRegistry> registries = cluster.onEach(node -> new NameRegistry(node.rpc, node.deathWatch));
    private final NameRegistry names = registries.get(2);
    private final LocalChare caller = cluster.newInbox(2);
    private final LocalChare holder = cluster.newChare(1);
    private final LocalChare rival = cluster.newChare(2);

    private BlockingCall<?> register(String name, LocalChare chare) {
        return cluster.start(() -> names.register(caller, name, chare.ref));
    }

    private Optional<ChareProxy> find(String name) {
        return cluster.call(() -> names.find(caller, name, 0)).result();
    }

    @Test
    void aNameBelongsToItsFirstHolderWhoMayRegisterItAgain() {
        register("store", holder);
        assertThat(register("store", rival).thrown()).hasMessageContaining("belongs to " + holder.ref);
        assertThat(register("store", holder).hasReturned()).isTrue();
        assertThat(find("store")).contains(holder.ref);
    }

    @Test
    void aNameIsFreeAtItsHoldersEndEvenBeforeNodeZeroHasHeardOfThat() {
        register("store", holder);
        cluster.hold(1, 0);
        cluster.finish(holder);
        assertThat(register("store", rival).hasReturned()).isTrue();
        // The late news of the first holder's end must not take the name from the second.
        cluster.release(1, 0);
        assertThat(find("store")).contains(rival.ref);
    }

    @Test
    void aSearchWaitsForALaterRegistrationUntilItsDeadline() {
        LocalChare seeker = cluster.newInbox(1);
        long deadlineNanos = Duration.ofMillis(200).toNanos();
        BlockingCall<Optional<ChareProxy>> search =
                cluster.call(() -> registries.get(1).find(seeker, "store", deadlineNanos));
        cluster.advance(Duration.ofMillis(100));
        register("store", holder);
        BlockingCall<Optional<ChareProxy>> inVain = cluster.call(() -> names.find(caller, "other", deadlineNanos));
        cluster.advance(Duration.ofMillis(100));
        assertThat(search.result()).contains(holder.ref);
        assertThat(inVain.result()).isEmpty();
    }

    @Test
    void aFailedRunLosesItsOwnNamesAndItsNextRunMayGiveTheOthersAway() {
        register("from before", caller);
        long claimsBefore = names.claimsMade();
        register("own", caller);
        register("child", holder);
        cluster.start(() -> names.endRun(caller, claimsBefore));

        assertThat(find("from before")).contains(caller.ref);
        assertThat(find("own")).isEmpty();
        assertThat(find("child")).contains(holder.ref);
        register("child", rival);
        assertThat(find("child")).contains(rival.ref);
    }
}
