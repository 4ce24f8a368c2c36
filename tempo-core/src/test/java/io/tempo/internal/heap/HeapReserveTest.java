package io.tempo.internal.heap;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class HeapReserveTest {
    private final FakeHeap heap = new FakeHeap();
    private final HeapReserve reserve = new HeapReserve(heap);

    @Test
    void anIntactReserveIsRenewedWithoutAllocating() {
        heap.requests.clear();
        assertThat(reserve.renew()).isTrue();
        assertThat(heap.requests).isEmpty();
    }

    @Test
    void aReleasedReserveComesBackOnlyWithRoomToSpare() {
        long reserveBytes = heap.requests.stream().mapToLong(bytes -> bytes).sum();
        reserve.release();
        heap.requests.clear();
        heap.freeBytes = reserveBytes;
        assertThat(reserve.renew()).isFalse();
        assertThat(reserve.isCleared()).isTrue();
        assertThat(heap.requests).as("a failed renewal takes no block").hasSize(1);
        heap.freeBytes = 2 * reserveBytes;
        assertThat(reserve.renew()).isTrue();
        assertThat(reserve.isCleared()).isFalse();
    }

    @Test
    void aReserveThatIsMadeInAFullHeapStartsCleared() {
        heap.freeBytes = 0;
        assertThat(new HeapReserve(heap).isCleared()).isTrue();
    }

    @Test
    void smallObjectsCanFitWhereTheRoomIsNotAmple() {
        assertThat(reserve.hasAmpleRoom()).isTrue();
        heap.freeBytes = FakeHeap.SCANT_BYTES;
        assertThat(reserve.hasAmpleRoom()).isFalse();
        assertThat(reserve.hasRoomForSmallObjects()).isTrue();
        heap.freeBytes = 0;
        assertThat(reserve.hasRoomForSmallObjects()).isFalse();
    }
}
