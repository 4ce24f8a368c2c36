package io.tempo.internal.trace;

import static io.tempo.internal.trace.TraceOutput.micros;
import static io.tempo.internal.trace.TraceOutput.nameOf;
import static io.tempo.internal.trace.TraceOutput.quote;

import io.tempo.internal.address.ChareRef;
import io.tempo.internal.trace.Activity.Category;
import io.tempo.internal.trace.Events.Event;
import io.tempo.internal.trace.NodeSlices.Slice;
import io.tempo.internal.trace.TraceOutput.Track;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;

/** Writes what the chares have done, and their names. It takes one node's slices after another's. */
final class SliceWriter {
    private static final int NOWHERE = -1;

    private final TraceOutput out;
    private final ChareNumbers chares;
    private final Map<Long, Integer> collectiveCalls = new HashMap<>();

    /** By tid, the last node under which the chare was named. */
    private final int[] namedOn;

    SliceWriter(TraceOutput out, ChareNumbers chares) {
        this.out = out;
        this.chares = chares;
        namedOn = new int[chares.count() + 1];
        Arrays.fill(namedOn, NOWHERE);
    }

    void write(Slice slice) throws IOException {
        if (namedOn[slice.track().tid()] != slice.track().pid()) {
            writeName(slice.track());
        }
        Activity activity = slice.activity();
        out.slice(
                nameOf(activity.category()),
                activity.operation() + (activity.tag() == null ? "" : " " + activity.tag()),
                slice.track(),
                slice.event().startNanos(),
                slice.event().endNanos(),
                argumentsOf(slice));
    }

    /** Names the chares that appear only as the peers of others. */
    void writeMissingNames() throws IOException {
        for (int tid = 1; tid <= chares.count(); tid++) {
            if (namedOn[tid] == NOWHERE) {
                writeName(new Track(chares.chareOf(tid).node(), tid));
            }
        }
    }

    private void writeName(Track track) throws IOException {
        namedOn[track.tid()] = track.pid();
        ChareRef chare = chares.chareOf(track.tid());
        out.event("\"ph\":\"M\",\"name\":\"thread_name\"," + track.toJson() + ",\"args\":{\"name\":"
                + quote(chare.toString()) + ",\"kind\":\"" + nameOf(chare.id().kind()) + "\",\"group\":"
                + chares.groupOf(chare.id()) + "}");
    }

    private String argumentsOf(Slice slice) {
        Activity activity = slice.activity();
        if (activity.category() == Category.RUN || activity.category() == Category.CORE) {
            return "";
        }
        Event event = slice.event();
        boolean hasPeer = slice.peerTid() != Events.NO_CHARE;
        return "\"op\":" + quote(activity.operation())
                + (activity.tag() == null ? "" : ",\"tag\":" + quote(activity.tag()))
                + ",\"bytes\":" + event.bytes()
                + (hasPeer ? ",\"peer\":" + slice.peerTid() : "")
                + (hasPeer && activity.category() == Category.WAIT ? ",\"blamed\":" + micros(event.blamedNanos()) : "")
                + (Channels.isCollectiveCall(event.channel())
                        ? ",\"call\":"
                                + collectiveCalls.computeIfAbsent(event.channel(), call -> collectiveCalls.size())
                        : "");
    }
}
