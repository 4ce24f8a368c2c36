package io.tempo.internal.trace;

import io.tempo.internal.trace.Recording.Traffic;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;

/** Counts what a node sends to each other node. Any thread may call it. */
final class TrafficCounters {
    private final Map<Integer, Counters> byPeer = new ConcurrentHashMap<>();

    private record Counters(LongAdder packets, LongAdder bytes) {}

    void count(int peer, long bytes) {
        Counters counters = byPeer.get(peer);
        if (counters == null) {
            counters = byPeer.computeIfAbsent(peer, absent -> new Counters(new LongAdder(), new LongAdder()));
        }
        counters.packets.increment();
        counters.bytes.add(bytes);
    }

    List<Traffic> snapshot() {
        return byPeer.entrySet().stream()
                .map(link -> new Traffic(
                        link.getKey(),
                        link.getValue().packets.sum(),
                        link.getValue().bytes.sum()))
                .sorted(Comparator.comparingInt(Traffic::peer))
                .toList();
    }
}
