package io.tempo.internal.job;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.tempo.ChareFailedException;
import io.tempo.PeerFailedException;
import io.tempo.internal.address.ChareRef;
import io.tempo.internal.address.CollectionRef;
import io.tempo.internal.address.Id;
import io.tempo.internal.testing.CapturedStderr;
import io.tempo.internal.testing.ManualCluster;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class FailureRegistryTest {
    @AutoClose
    private final ManualCluster cluster = new ManualCluster(3);

    private final FailureRegistry registry = cluster.node(0).failures;

    private Failure report(int host, ChareRef culprit, @Nullable Id owner, Exception thrown) {
        Failure failure = Failure.of(cluster.node(host).context, culprit, owner, thrown);
        cluster.node(host).failures.report(failure);
        cluster.settle();
        return failure;
    }

    private Failure report(int host, String message) {
        return report(host, cluster.nextAddress(host), null, new IllegalStateException(message));
    }

    @Test
    void theFirstUntoldFailureIsThrownOnceWithTheOthersSuppressed() {
        report(1, "first");
        report(2, "second");
        Throwable thrown = catchThrowable(registry::throwUntold);
        assertThat(thrown).isInstanceOf(ChareFailedException.class).hasRootCauseMessage("first");
        assertThat(thrown.getSuppressed())
                .extracting(other -> other.getCause().getMessage())
                .containsExactly("second");
        assertThatCode(registry::throwUntold).doesNotThrowAnyException();
    }

    @Test
    void aFailureThatWasToldStaysToldEvenIfItsReportComesLater() {
        cluster.hold(1, 0);
        cluster.node(2).failures.markTold(report(1, "seen by a join"));
        cluster.settle();
        cluster.release(1, 0);
        assertThat(registry.firstUntold()).isNull();
    }

    @Test
    void aRealThrowReplacesAnEarlierFailureThatOnlySaysThatAPeerHasEnded() {
        CollectionRef array = cluster.newArray(1);
        report(1, array.at(1), null, new PeerFailedException("a peer has ended", array.at(2), null));
        cluster.advance(Duration.ofMillis(1));
        report(2, array.at(2), null, new IllegalStateException("the cause"));
        assertThat(registry.firstUntold().culprit).isEqualTo(array.at(2));
    }

    @Test
    void aRollbackForgetsOnlyTheFailuresThatItUndoes() {
        Id owner = new Id(ManualCluster.JOB, 0, -1, Id.Kind.ARRAY, "");
        report(1, cluster.nextAddress(1), owner, new IllegalStateException("undone"));
        Failure kept = report(1, "kept");
        registry.forgetOwnedBy(owner);
        assertThat(registry.firstUntold().culprit).isEqualTo(kept.culprit);
    }

    @Test
    void aFailureThatIsStillUntoldAfterTheStopTimeoutIsLogged() {
        try (CapturedStderr stderr = new CapturedStderr()) {
            report(1, "unnoticed");
            registry.markTold(report(1, "handled"));
            cluster.advance(cluster.node(0).context.settings().stopTimeout());
            assertThat(stderr.lines()).singleElement().asString().contains("Nobody has been told", "unnoticed");
        }
    }
}
