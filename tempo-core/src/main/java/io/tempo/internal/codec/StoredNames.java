package io.tempo.internal.codec;

import java.util.Map;
import java.util.stream.Collectors;

/**
 * The names under which Tempo's classes are stored. A class that checkpoints name keeps its stored name when it moves,
 * so every class name that is written or read passes through here.
 */
final class StoredNames {
    /**
     * To move or rename a stored class, add a row from its stored name to its new binary name. A nested class needs a
     * row of its own. No row reaches inside a stored lambda, so a class whose lambdas are stored cannot move.
     */
    static final StoredNames RELEASED = new StoredNames(Map.of(
            "io.tempo.internal.chare.Meter$NodeCounters",
            "io.tempo.internal.messaging.Metrics$NodeCounters",
            "io.tempo.internal.chare.Supervisor",
            "io.tempo.internal.context.Supervisor",
            "io.tempo.internal.chare.EntryProxy",
            "io.tempo.internal.actor.EntryProxy",
            "io.tempo.internal.chare.EntryServer$Request",
            "io.tempo.internal.actor.EntryServer$Request",
            "io.tempo.internal.chare.EntryServer$Invocation",
            "io.tempo.internal.actor.EntryServer$Invocation",
            "io.tempo.pekko.Courier$Entries",
            "io.tempo.pekko.ActorGateway$Entries"));

    private final Map<String, String> currentByStored;
    private final Map<String, String> storedByCurrent;

    StoredNames(Map<String, String> currentByStored) {
        this.currentByStored = currentByStored;
        this.storedByCurrent =
                currentByStored.entrySet().stream().collect(Collectors.toMap(Map.Entry::getValue, Map.Entry::getKey));
    }

    String nameOf(Class<?> type) {
        return translate(type.getName(), storedByCurrent);
    }

    /** Looks among the program's classes first, and then among Tempo's own. */
    Class<?> load(String storedName, ClassLoader classLoader) throws ClassNotFoundException {
        String name = translate(storedName, currentByStored);
        try {
            return Class.forName(name, false, classLoader);
        } catch (ClassNotFoundException notOfTheProgram) {
            return Class.forName(name, false, StoredNames.class.getClassLoader());
        }
    }

    private static String translate(String name, Map<String, String> table) {
        if (!name.endsWith(";")) {
            return table.getOrDefault(name, name);
        }
        // An array of objects, such as "[[Lio.tempo.Grid;".
        int start = name.indexOf('L') + 1;
        return name.substring(0, start) + translate(name.substring(start, name.length() - 1), table) + ";";
    }
}
