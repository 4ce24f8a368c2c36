package io.tempo.internal.trace;

import static org.assertj.core.api.Assertions.assertThat;

import io.tempo.Tag;
import io.tempo.internal.address.ChareRef;
import io.tempo.internal.address.Id;
import io.tempo.internal.testing.Concurrently;
import io.tempo.internal.trace.Activity.Category;
import io.tempo.internal.trace.Events.Event;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Several threads record at once, on several stripes. */
class RecorderTest {
    private static final int THREADS = 4;
    private static final int STRIPES = 8;
    private static final int CALLS = 5000;
    private static final int ALL_CALLS = THREADS * CALLS;
    private static final Id ARRAY = new Id(1, 0, 1, Id.Kind.ARRAY, "grid");
    private static final Tag<Object> TAG = Tag.of("tag");

    private static ChareRef member(int index) {
        return new ChareRef(ARRAY, index, ChareRef.OWN_CONTEXT, 0);
    }

    private static List<Event> eventsOf(Recording recording) {
        return recording.events().stream()
                .flatMap(part -> IntStream.range(0, part.size()).mapToObj(part::get))
                .toList();
    }

    private static long callsOf(Recording recording) {
        return recording.activities().stream().mapToLong(totals -> totals.calls).sum();
    }

    /** The first threads stop early, and leave their stripes with room that the others need. */
    @ParameterizedTest
    @ValueSource(ints = {1, 7, ALL_CALLS / 2, ALL_CALLS - 1, ALL_CALLS})
    void theLimitOnEventsIsExact(int limit) {
        Recorder recorder = new Recorder(new AtomicLong()::incrementAndGet, 1, limit, STRIPES);
        Concurrently.run(THREADS, thread -> {
            for (int call = 0; call < CALLS; call++) {
                recorder.sent(member(call < 3 ? THREADS + thread : thread), member(0), TAG, 8);
            }
        });
        Recording recording = recorder.finish();
        assertThat(eventsOf(recording)).hasSize(limit);
        assertThat(recording.dropped()).isEqualTo(ALL_CALLS - limit);
        assertThat(callsOf(recording)).isEqualTo(ALL_CALLS);
    }

    @Test
    void eachWaitForACoreCountsOnceThoughSeveralLieInsideAnotherWait() {
        AtomicLong clock = new AtomicLong();
        Recorder recorder = new Recorder(clock::get, 1, 100, STRIPES);
        recorder.began(member(0));
        recorder.wasPreempted(member(0), 0, 5);
        recorder.waitedForCore(member(0), 30, 40);
        recorder.waitedForCore(member(0), 60, 80);
        clock.set(100);
        recorder.waited(member(0), "barrier", null, 20);
        ChareTotals totals = recorder.finish().chares().getFirst();
        assertThat(totals.coreWaitNanos).isEqualTo(35);
        assertThat(totals.ownNanos).isEqualTo(15);
    }

    @Test
    void noCallAndNoWaitingIsLostFromTheTotals() {
        int peers = 2500;
        Recorder recorder = new Recorder(() -> 10, 1, 0, STRIPES);
        Concurrently.run(THREADS, thread -> {
            for (int call = 0; call < CALLS; call++) {
                recorder.received(member(THREADS + call % peers), member(thread), Tag.of("t" + call), 8, "receive", 7);
                recorder.countPacket(call % 2, new byte[][] {new byte[5]}, 1);
            }
        });
        Recording recording = recorder.finish();
        assertThat(callsOf(recording)).isEqualTo(ALL_CALLS);
        assertThat(recording.activities()).hasSize(1001);
        assertThat(recording.chares()).hasSize(THREADS + peers).allSatisfy(totals -> {
            boolean isReceiver = totals.chare.index() < THREADS;
            assertThat(totals.waitedNanos).isEqualTo(isReceiver ? 3 * CALLS : 0);
            assertThat(totals.awaitedNanos).isEqualTo(isReceiver ? 0 : 3 * ALL_CALLS / peers);
        });
        assertThat(recording.traffic())
                .containsExactly(
                        new Recording.Traffic(0, ALL_CALLS / 2, 3L * ALL_CALLS),
                        new Recording.Traffic(1, ALL_CALLS / 2, 3L * ALL_CALLS));
    }

    @Test
    void anEndThatWasTimedBeforeTheNextRunBeganGivesThatRunNoNegativeLength() {
        AtomicLong clock = new AtomicLong(20);
        Recorder recorder = new Recorder(clock::get, 1, 10, STRIPES);
        recorder.began(member(0));
        clock.set(10);
        recorder.ended(member(0));

        assertThat(eventsOf(recorder.finish()))
                .singleElement()
                .extracting(Event::endNanos)
                .isEqualTo(20L);
    }

    @RepeatedTest(10)
    void aRecordingThatEndsAmongCallsIsConsistentAndStaysSo() {
        Recorder recorder = new Recorder(new AtomicLong()::incrementAndGet, 1, Integer.MAX_VALUE, STRIPES);
        CompletableFuture<Recording> finished = new CompletableFuture<>();
        Concurrently.run(THREADS, thread -> {
            for (int call = 0; call < CALLS / 10; call++) {
                ChareRef chare = member(thread * CALLS + call);
                recorder.began(chare);
                recorder.sent(chare.inContext(5), chare, TAG, 8);
                if (thread == 0 && call == CALLS / 20) {
                    finished.complete(recorder.finish());
                }
                recorder.ended(chare);
            }
        });
        Recording recording = finished.join();
        List<Event> events = eventsOf(recording);
        assertThat(events).hasSize((int) callsOf(recording));
        long[] runEnds = new long[recording.chares().size()];
        for (Event event : events) {
            if (recording.activities().get(event.activity()).activity.category() == Category.RUN) {
                runEnds[event.chare()] = event.endNanos();
            }
            assertThat(event.endNanos()).isLessThanOrEqualTo(runEnds[event.chare()]);
            assertThat(event.endNanos()).isLessThanOrEqualTo(recording.endNanos());
        }
    }
}
