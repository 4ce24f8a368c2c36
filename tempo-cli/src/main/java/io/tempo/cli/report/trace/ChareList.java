package io.tempo.cli.report.trace;

import io.tempo.cli.report.trace.Trace.Kind;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Collects what a trace says about its chares. In version 1 that is only their names, so the rest is read from those. */
final class ChareList {
    private final Map<Long, Named> byTid = new TreeMap<>();

    /** By what stands for a group in the file, its number. */
    private final Map<Object, Integer> groups = new HashMap<>();

    private record Named(String name, String kind, long group) {}

    void name(long tid, Event event) {
        byTid.put(tid, new Named(event.givenName, event.kind, event.group));
    }

    /** Notes a chare that may have no name in the trace. */
    void know(long tid) {
        byTid.computeIfAbsent(tid, nameless -> new Named("chare " + nameless, "", Json.ABSENT));
    }

    long[] sortedTids() {
        return byTid.keySet().stream().mapToLong(Long::longValue).toArray();
    }

    /** Returns the chares in the order of their tids. */
    List<Trace.Chare> build() {
        List<Trace.Chare> chares = new ArrayList<>();
        boolean hasMain = false;
        for (Named named : byTid.values()) {
            Kind kind = kindOf(named, hasMain);
            hasMain |= kind == Kind.MAIN;
            Object group = named.group != Json.ABSENT
                    ? (Object) named.group
                    : kind == Kind.MEMBER ? Trace.Chare.collectionIn(named.name) : (Object) chares.size();
            chares.add(new Trace.Chare(named.name, kind, numberOf(group)));
        }
        return chares;
    }

    /** Returns the {@link Trace.Chare#group} for a group in the file, even if the trace has none of its chares. */
    int numberOf(Object group) {
        return groups.computeIfAbsent(group, unseen -> groups.size());
    }

    private static Kind kindOf(Named named, boolean hasMain) {
        return switch (named.kind) {
            case "main" -> Kind.MAIN;
            case "inbox" -> Kind.INBOX;
            case "array", "group" -> Kind.MEMBER;
            case "element" -> Kind.ELEMENT;
            case "" -> {
                if (named.name.equals("main") && !hasMain) {
                    yield Kind.MAIN;
                }
                yield named.name.endsWith("]")
                        ? Kind.MEMBER
                        : named.name.startsWith("inbox#") ? Kind.INBOX : Kind.SINGLE;
            }
            default -> Kind.SINGLE;
        };
    }
}
