package io.tempo.internal.heap;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tempo.spi.Scheduler;
import io.tempo.spi.Strand;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

class HeadroomTest {
    private final FakeHeap heap = new FakeHeap();
    private final HeapReserve reserve = new HeapReserve(heap);

    /** The scheduler's clock, which moves only when the caller parks. */
    private Duration waited = Duration.ZERO;

    private Duration roomComesAt = Duration.ofDays(1);
    private boolean isSimulated;
    private @Nullable Runnable currentTask;

    private final Strand strand = stub(Strand.class, (proxy, park, arguments) -> {
        assertThat(Thread.currentThread().isInterrupted()).isFalse();
        waited = Duration.ofNanos((long) arguments[1]);
        if (waited.compareTo(roomComesAt) >= 0) {
            heap.freeBytes = FakeHeap.AMPLE_BYTES;
        }
        return null;
    });
    private final Scheduler scheduler = stub(Scheduler.class, (proxy, method, arguments) -> switch (method.getName()) {
        case "nowNanos" -> waited.toNanos();
        case "borrowedStrand" -> strand;
        case "isSimulated" -> isSimulated;
        case "currentTask" -> currentTask;
        default -> throw new UnsupportedOperationException(method.getName());
    });
    private final Headroom headroom = new Headroom(scheduler, 3, reserve);

    private static <T> T stub(Class<T> type, InvocationHandler handler) {
        return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler));
    }

    private void fillHeap() {
        heap.freeBytes = 0;
        reserve.release();
    }

    @Test
    void aCheckOfAFullHeapThrowsAnErrorThatNamesTheNode() {
        fillHeap();
        assertThatThrownBy(() -> headroom.check(() -> false))
                .isInstanceOf(OutOfMemoryError.class)
                .hasMessageContainingAll("node 3", "-Xmx");
    }

    @Test
    void aCheckRenewsAReserveThatWasClearedThoughThereIsRoom() {
        reserve.release();
        assertThat(headroom.mayBeFull()).isTrue();
        headroom.check(() -> false);
        assertThat(headroom.mayBeFull()).isFalse();
    }

    @Test
    void repeatableWorkRunsAgainOnceThereIsRoom() {
        fillHeap();
        roomComesAt = Duration.ofSeconds(2);
        List<Duration> finished = new ArrayList<>();
        headroom.runWithRetries(() -> {
            heap.allocate(1);
            finished.add(waited);
        });
        assertThat(finished).containsExactly(roomComesAt);
    }

    @Test
    void repeatableWorkFailsIfNoRoomComes() {
        fillHeap();
        assertThatThrownBy(() -> headroom.runWithRetries(() -> heap.allocate(1)))
                .isInstanceOf(OutOfMemoryError.class);
        assertThat(waited).isEqualTo(Duration.ofSeconds(5));
    }

    @Test
    void anExemptCallerIsNotChecked() {
        fillHeap();
        heap.requests.clear();
        headroom.check(() -> true);
        assertThat(heap.requests).isEmpty();
    }

    @Test
    void onlyTheJvmsOwnErrorGetsTheNodesNumber() {
        Throwable ofJvm = new OutOfMemoryError("Java heap space");
        assertThat(headroom.withNode(ofJvm))
                .isInstanceOf(OutOfMemoryError.class)
                .hasMessage("Java heap space (on node 3)")
                .hasCause(ofJvm);
        Throwable ofCheck = new OutOfMemoryError(headroom.describe());
        assertThat(headroom.withNode(ofCheck)).isSameAs(ofCheck);
        Throwable other = new IllegalStateException();
        assertThat(headroom.withNode(other)).isSameAs(other);
    }

    @Test
    void aThreadOfTheRuntimeIsHeldUntilThereIsRoom() {
        fillHeap();
        roomComesAt = ofMillis(100);
        headroom.holdWhileFilling();
        assertThat(waited).isEqualTo(roomComesAt);
        assertThat(headroom.mayBeFull()).isFalse();
    }

    @Test
    void aHeapThatStaysFullHoldsTheRuntimeOnlyOnceUntilItHasRecovered() {
        fillHeap();
        headroom.holdWhileFilling();
        headroom.holdWhileFilling();
        assertThat(waited).isEqualTo(ofSeconds(3));
        heap.freeBytes = FakeHeap.AMPLE_BYTES;
        headroom.holdWhileFilling();
        fillHeap();
        headroom.holdWhileFilling();
        assertThat(waited).isEqualTo(ofSeconds(6));
    }

    @Test
    void theRuntimeIsNotHeldOnceAChareHasGotTheError() {
        fillHeap();
        assertThatThrownBy(() -> headroom.check(() -> false)).isInstanceOf(OutOfMemoryError.class);
        headroom.holdWhileFilling();
        assertThat(waited).isZero();
    }

    @Test
    void neitherAChareNorASimulationIsHeld() {
        fillHeap();
        currentTask = () -> {};
        headroom.holdWhileFilling();
        currentTask = null;
        isSimulated = true;
        headroom.holdWhileFilling();
        assertThat(waited).isZero();
    }

    @Test
    void aFailingChareWaitsAFewSecondsAtMostAndKeepsItsInterruptFlag() {
        fillHeap();
        Thread.currentThread().interrupt();
        headroom.awaitRoomToFail();
        assertThat(Thread.interrupted()).isTrue();
        assertThat(waited).isEqualTo(ofSeconds(3));
    }

    @Test
    void workThatRanOutOfHeapFreesTheReserveAndWaitsForRoom() {
        heap.freeBytes = 0;
        roomComesAt = ofMillis(100);
        assertThat(headroom.awaitRoom(1)).isTrue();
        assertThat(waited).isEqualTo(roomComesAt);
        assertThat(headroom.mayBeFull()).isTrue();
    }

    @Test
    void workIsGivenUpAfterFourAttemptsOrFiveSeconds() {
        assertThat(headroom.awaitRoom(3)).isTrue();
        assertThat(headroom.awaitRoom(4)).isFalse();
        fillHeap();
        assertThat(headroom.awaitRoom(1)).isFalse();
        assertThat(waited).isEqualTo(ofSeconds(5));
    }
}
