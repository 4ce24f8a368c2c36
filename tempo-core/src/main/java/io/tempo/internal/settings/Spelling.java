package io.tempo.internal.settings;

import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.stream.IntStream;

/** Finds the key that a mistyped or misplaced one was meant to be. */
final class Spelling {
    private Spelling() {}

    static String nearest(String path, Collection<String> knownPaths) {
        return Collections.min(
                knownPaths,
                Comparator.comparingInt((String known) -> distance(path, known))
                        .thenComparing(Comparator.naturalOrder()));
    }

    /**
     * Returns how far a path is from a known one. The right name in the wrong section counts as one edit, and so does a
     * path that is cut short.
     */
    private static int distance(String path, String known) {
        return known.startsWith(path)
                ? 1
                : Math.min(edits(path, known), 1 + 2 * edits(lastName(path), lastName(known)));
    }

    private static String lastName(String path) {
        return path.substring(path.lastIndexOf('.') + 1);
    }

    /** Levenshtein's distance, one row of the table at a time. */
    private static int edits(String from, String to) {
        int[] row = IntStream.rangeClosed(0, to.length()).toArray();
        for (int i = 0; i < from.length(); i++) {
            int diagonal = row[0]++;
            for (int j = 0; j < to.length(); j++) {
                int replaced = diagonal + (from.charAt(i) == to.charAt(j) ? 0 : 1);
                diagonal = row[j + 1];
                row[j + 1] = Math.min(replaced, 1 + Math.min(row[j], row[j + 1]));
            }
        }
        return row[to.length()];
    }
}
