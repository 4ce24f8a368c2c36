package io.tempo.internal.chare;

import static java.util.Objects.requireNonNull;

import io.tempo.internal.settings.RecordingSettings;
import io.tempo.internal.trace.Profile;
import io.tempo.internal.trace.Recorder;
import io.tempo.internal.trace.Recording;
import io.tempo.internal.trace.TraceWriter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** Node 0's part in a profile or a trace: it sets the nodes' clocks at the start, and collects their records at the end. */
final class TraceCollector implements Consumer<UninterruptibleWaiter> {
    private static final int CLOCK_READINGS = 12;
    private static final Duration PATIENCE = Duration.ofMinutes(2);

    private final Node node;
    private final RecordingSettings settings;

    private TraceCollector(Node node, RecordingSettings settings) {
        this.node = node;
        this.settings = settings;
    }

    static TraceCollector open(Node node, Recorder recorder, RecordingSettings settings) {
        for (int peer = 1; peer < node.count && !node.scheduler.isSimulated(); peer++) {
            node.peers.tell(peer, new SetClock(offsetOf(node, recorder, peer)));
        }
        TraceCollector observatory = new TraceCollector(node, settings);
        observatory.emptyEarlierTrace();
        return observatory;
    }

    /** If the job never closes, an earlier job's trace must not pass for its own. */
    private void emptyEarlierTrace() {
        Path file = settings.traceFile();
        try {
            if (file != null && Files.isRegularFile(file)) {
                Files.write(file, new byte[0]);
            }
        } catch (IOException e) {
            System.err.println("The trace cannot be written to " + file + ": " + e);
        }
    }

    /**
     * Returns how far a node's clock is behind. The nodes of one host agree far better than a round trip can show, so an
     * offset that the quickest round trip could explain counts as none.
     */
    private static long offsetOf(Node node, Recorder recorder, int peer) {
        long quickest = Long.MAX_VALUE;
        long offset = 0;
        for (int reading = 0; reading < CLOCK_READINGS; reading++) {
            long before = recorder.now();
            Long theirs = new UninterruptibleWaiter(node)
                    .awaitThroughInterrupts(
                            node.peers.ask(peer, new ReadClock()),
                            "for the time on node " + peer,
                            node.deadlineAfter(PATIENCE));
            long roundTrip = recorder.now() - before;
            if (theirs != null && roundTrip < quickest) {
                quickest = roundTrip;
                offset = before + roundTrip / 2 - theirs;
            }
        }
        return Math.abs(offset) <= quickest / 2 ? 0 : offset;
    }

    private record ReadClock() implements Request<Long> {
        @Override
        public Signal<Long> answerOn(Node node) {
            return Signal.fired(node.scheduler.nowNanos());
        }

        @Override
        public Long answerOfLostNode() {
            return 0L;
        }
    }

    private record SetClock(long offsetNanos) implements ControlMessage {
        @Override
        public void applyOn(Node node) {
            requireNonNull(node.recorder).setClockOffset(offsetNanos);
        }
    }

    private record Collect() implements Request<Recording> {
        @Override
        public Signal<Recording> answerOn(Node node) {
            return Signal.fired(requireNonNull(node.recorder).finish());
        }

        @Override
        public Recording answerOfLostNode() {
            return Recording.LOST;
        }

        @Override
        public boolean isObservation() {
            return true;
        }
    }

    @Override
    public void accept(UninterruptibleWaiter closer) {
        List<Signal<Recording>> answers = IntStream.range(0, node.count)
                .mapToObj(peer -> node.peers.ask(peer, new Collect()))
                .toList();
        closer.awaitThroughInterrupts(Signal.all(answers), "for the nodes' records", node.deadlineAfter(PATIENCE));
        List<Recording> byNode = answers.stream()
                .map(answer -> Objects.requireNonNullElse(answer.value(), Recording.LOST))
                .toList();
        for (int peer = 0; peer < byNode.size(); peer++) {
            if (byNode.get(peer).isLost()) {
                System.err.println("The records of node " + peer + " were lost with it.");
            }
        }
        if (settings.profiles()) {
            System.err.print(Profile.of(byNode));
        }
        Path file = settings.traceFile();
        if (file != null) {
            write(file, byNode);
        }
    }

    /** A job that has done its work does not fail for its trace. */
    private void write(Path file, List<Recording> byNode) {
        try {
            TraceWriter.write(file, byNode, node.scheduler.isSimulated());
        } catch (IOException e) {
            System.err.println("The trace cannot be written to " + file + ": " + e);
            return;
        }
        long dropped = byNode.stream().mapToLong(Recording::dropped).sum();
        if (dropped > 0) {
            System.err.println("The trace in " + file + " lacks its last " + dropped
                    + " events. Raise tempo.trace.max-events to keep them.");
        }
    }
}
