package io.tempo.internal.codec;

import java.util.List;
import java.util.Optional;

/** Compares the fields that a class had when it was stored with those that it has now. */
final class FieldChanges {
    private FieldChanges() {}

    /** Names the fields that only one of the lists has, if there are any. */
    static Optional<String> describe(String className, List<String> stored, List<String> now) {
        List<String> gone =
                stored.stream().filter(field -> !now.contains(field)).toList();
        List<String> added =
                now.stream().filter(field -> !stored.contains(field)).toList();
        if (gone.isEmpty() && added.isEmpty()) {
            return Optional.empty();
        }
        return Optional.of("the class " + className + " has changed: it "
                + (gone.isEmpty() ? "" : "no longer has " + gone)
                + (gone.isEmpty() || added.isEmpty() ? "" : ", and ")
                + (added.isEmpty() ? "" : "now has " + added));
    }
}
