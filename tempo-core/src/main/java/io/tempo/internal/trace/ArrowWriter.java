package io.tempo.internal.trace;

import static io.tempo.internal.trace.TraceOutput.micros;

import io.tempo.internal.trace.Activity.Category;
import io.tempo.internal.trace.NodeSlices.Slice;
import io.tempo.internal.trace.TraceOutput.Track;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Pairs the sends of each channel with its receives, and writes an arrow for each pair. */
final class ArrowWriter {
    /*
     * Perfetto sorts the events by time. At one time, it takes the slices that have a length first, and all else in the
     * order of the file. It binds each end of an arrow to the slice that it took last on that track, and draws the arrow
     * from the earlier start of those two slices to the later one. Therefore:
     *
     * - An arrow's start stands on the line after its send, or it would bind to a later send of the same instant.
     * - Its end follows a slice of no length at the end of the receive. The receive itself may begin before the send.
     * - All ends come after all starts, since Perfetto ignores an end whose start it has not seen.
     */

    private final TraceOutput out;
    private final List<Arrow> arrows = new ArrayList<>();

    /** The sends are numbered from 1 in the order of the file. An arrow has its send's number. */
    private final BitSet pairedSends = new BitSet();

    private int sendsWritten;

    /** @param isTagged false for a reply or a fork, which is the only message of its channel */
    private record Send(int number, long atNanos, boolean isTagged) {}

    private record Receive(Track track, long endNanos) {}

    private record Arrow(int number, Track to, long endNanos) {}

    /** @param orderedUntilNanos from then on, the n-th receive of a channel need not be that of its n-th send */
    ArrowWriter(TraceOutput out, List<NodeSlices> nodes, long orderedUntilNanos) throws IOException {
        this.out = out;
        Map<Long, List<Send>> sends = new HashMap<>();
        Map<Long, List<Receive>> receives = new LinkedHashMap<>();
        int[] sendCount = {0};
        for (NodeSlices node : nodes) {
            node.forEach(slice -> {
                Events.Event event = slice.event();
                if (isSend(slice)) {
                    sends.computeIfAbsent(event.channel(), channel -> new ArrayList<>(1))
                            .add(new Send(
                                    ++sendCount[0],
                                    event.endNanos(),
                                    slice.activity().tag() != null));
                } else if (hasChannel(slice)) {
                    receives.computeIfAbsent(event.channel(), channel -> new ArrayList<>(1))
                            .add(new Receive(slice.track(), event.endNanos()));
                }
            });
        }
        receives.forEach((channel, received) -> {
            List<Send> sent = sends.get(channel);
            if (sent != null) {
                pair(sent, received, orderedUntilNanos);
            }
        });
    }

    private static boolean hasChannel(Slice slice) {
        long channel = slice.event().channel();
        return channel != Channels.NONE && !Channels.isCollectiveCall(channel);
    }

    private static boolean isSend(Slice slice) {
        return slice.activity().category() == Category.SEND && hasChannel(slice);
    }

    private void pair(List<Send> sent, List<Receive> received, long orderedUntilNanos) {
        // A chare that moved has events on several nodes.
        sent.sort(Comparator.comparingLong(Send::atNanos));
        received.sort(Comparator.comparingLong(Receive::endNanos));
        for (int at = 0; at < Math.min(sent.size(), received.size()); at++) {
            Send send = sent.get(at);
            Receive receive = received.get(at);
            // The clocks of two hosts can differ by more than a message takes.
            long endNanos = Math.max(send.atNanos, receive.endNanos);
            if (endNanos < orderedUntilNanos || !send.isTagged) {
                pairedSends.set(send.number);
                arrows.add(new Arrow(send.number, receive.track, endNanos));
            }
        }
    }

    /** Call it for every slice, just after that is written. */
    void writeStartOf(Slice slice) throws IOException {
        if (isSend(slice) && pairedSends.get(++sendsWritten)) {
            write("\"ph\":\"s\"", sendsWritten, slice.track(), slice.event().endNanos());
        }
    }

    /** Call it once all slices are written. */
    void writeEnds() throws IOException {
        arrows.sort(Comparator.comparingLong(Arrow::endNanos)
                .thenComparingInt(arrow -> arrow.to.pid())
                .thenComparingInt(arrow -> arrow.to.tid()));
        Arrow last = null;
        for (Arrow arrow : arrows) {
            // Perfetto stacks the slices of one instant, and only up to a limit. So ends at one place share a slice.
            if (last == null || last.endNanos != arrow.endNanos || !last.to.equals(arrow.to)) {
                out.slice("arrival", "received", arrow.to, arrow.endNanos, arrow.endNanos, "");
            }
            last = arrow;
            write("\"ph\":\"f\",\"bp\":\"e\"", arrow.number, arrow.to, arrow.endNanos);
        }
    }

    private void write(String phase, int number, Track track, long atNanos) throws IOException {
        out.event(phase + ",\"cat\":\"message\",\"name\":\"message\",\"id\":" + number + "," + track.toJson()
                + ",\"ts\":" + micros(atNanos));
    }
}
