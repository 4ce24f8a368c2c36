package io.tempo.internal.monitor;

import io.tempo.internal.base.NodeContext;
import io.tempo.internal.cluster.ControlMessage;
import io.tempo.internal.cluster.Request;
import io.tempo.internal.cluster.Rpc;
import io.tempo.internal.settings.RecordingSettings;
import io.tempo.internal.sync.Signal;
import io.tempo.internal.sync.UninterruptibleWaiter;
import io.tempo.internal.sync.Waiter;
import io.tempo.internal.trace.Profile;
import io.tempo.internal.trace.Recorder;
import io.tempo.internal.trace.Recording;
import io.tempo.internal.trace.TraceWriter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;

/**
 * Node 0's part in a profile or a trace: it sets the nodes' clocks at the start, and collects their records at the end.
 */
public final class TraceCollector {
    private static final int CLOCK_READINGS = 12;
    private static final Duration TIMEOUT = Duration.ofMinutes(2);

    private final NodeContext node;
    private final Rpc rpc;
    private final Recorder recorder;
    private final RecordingSettings settings;

    /** On node 0, the records of the nodes that have left the job. */
    private final Map<Integer, Recording> ofLeft = new ConcurrentHashMap<>();

    /** Every node of a job that is profiled or traced has one, to answer node 0. */
    public TraceCollector(NodeContext node, Rpc rpc, Recorder recorder) {
        this.node = node;
        this.rpc = rpc;
        this.recorder = recorder;
        this.settings = node.settings().recording();
        rpc.onRequest(ReadClock.class, request -> Signal.fired(node.scheduler().nowNanos()));
        rpc.on(SetClock.class, message -> recorder.setClockOffset(message.offsetNanos));
        rpc.onRequest(Collect.class, request -> Signal.fired(recorder.finish()));
    }

    /** On node 0, blocks until the other nodes' clocks are set. */
    public void start() {
        IntStream.range(1, node.count()).forEach(this::setClockOf);
        emptyEarlierTrace();
    }

    /** On node 0, blocks until one node's clock is set. */
    public void setClockOf(int peer) {
        if (!node.scheduler().isSimulated()) {
            rpc.tell(peer, new SetClock(offsetOf(peer)));
        }
    }

    /** On node 0, blocks until it has the records of a node that is leaving. */
    public void collectFrom(int leaving, Waiter waiter) {
        ofLeft.put(leaving, waiter.await(rpc.ask(leaving, new Collect()), () -> "for the records of node " + leaving));
    }

    /**
     * Empties the trace file, so that an earlier job's trace is not mistaken for this job's if this job never closes.
     */
    private void emptyEarlierTrace() {
        Path file = settings.traceFile();
        try {
            if (file != null && Files.isRegularFile(file)) {
                Files.write(file, new byte[0]);
            }
        } catch (IOException e) {
            node.log().problem("The trace cannot be written to " + file + ": " + e);
        }
    }

    /**
     * Returns how far a node's clock is behind node 0's. The clocks of nodes on one host agree far better than a round
     * trip can measure. So an offset that the quickest round trip could explain counts as zero.
     */
    private long offsetOf(int peer) {
        long quickest = Long.MAX_VALUE;
        long offset = 0;
        for (int reading = 0; reading < CLOCK_READINGS; reading++) {
            long before = recorder.now();
            Long theirs = new UninterruptibleWaiter(node)
                    .awaitThroughInterrupts(
                            rpc.ask(peer, new ReadClock()),
                            "for the time on node " + peer,
                            node.deadlineAfter(TIMEOUT));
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
        public Long answerOfLostNode() {
            return 0L;
        }
    }

    private record SetClock(long offsetNanos) implements ControlMessage {}

    private record Collect() implements Request<Recording> {
        @Override
        public Recording answerOfLostNode() {
            return Recording.LOST;
        }

        @Override
        public boolean isObservation() {
            return true;
        }
    }

    /** On node 0, collects the nodes' records, and writes the profile and the trace. */
    public void finish(UninterruptibleWaiter closer) {
        List<Signal<Recording>> answers = IntStream.range(0, node.count())
                .mapToObj(peer ->
                        ofLeft.containsKey(peer) ? Signal.fired(ofLeft.get(peer)) : rpc.ask(peer, new Collect()))
                .toList();
        closer.awaitThroughInterrupts(Signal.all(answers), "for the nodes' records", node.deadlineAfter(TIMEOUT));
        List<Recording> byNode = answers.stream()
                .map(answer -> Objects.requireNonNullElse(answer.value(), Recording.LOST))
                .toList();
        for (int peer = 0; peer < byNode.size(); peer++) {
            if (byNode.get(peer).isLost()) {
                node.log().problem("The records of node " + peer + " were lost with it.");
            }
        }
        if (settings.profiles()) {
            node.log().info(Profile.of(byNode).stripTrailing());
        }
        Path file = settings.traceFile();
        if (file != null) {
            write(file, byNode);
        }
    }

    /** Writes the trace. An error is only logged, since a job that has done its work should not fail over its trace. */
    private void write(Path file, List<Recording> byNode) {
        try {
            TraceWriter.write(
                    file, byNode, node.jobEvents().history(), node.scheduler().isSimulated());
        } catch (IOException e) {
            node.log().problem("The trace cannot be written to " + file + ": " + e);
            return;
        }
        long dropped = byNode.stream().mapToLong(Recording::dropped).sum();
        if (dropped > 0) {
            node.log()
                    .problem("The trace in " + file + " lacks its last " + dropped
                            + " events. Raise tempo.trace.max-events to keep them.");
        }
    }
}
