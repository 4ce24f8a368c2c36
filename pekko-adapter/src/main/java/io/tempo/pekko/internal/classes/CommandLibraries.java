package io.tempo.pekko.internal.classes;

import java.util.Collection;
import java.util.List;

/**
 * The libraries that {@code tempo node} has beside Tempo, and of which a program may have another version. Each is named by
 * its top package.
 */
public final class CommandLibraries {
    /**
     * No object of these passes between Tempo and the program, so each can have its own copy. The JDBC drivers are not among
     * them, since a driver registers with the whole JVM.
     */
    private static final List<String> FETCHED = List.of(
            "com.fasterxml.jackson",
            "com.zaxxer.hikari",
            "me.tongfei.progressbar",
            "org.apache.commons.io",
            "org.checkerframework",
            "org.jline",
            "org.jspecify",
            "picocli");

    /** The program must share this one with Tempo, which fills its MDC. Its versions are compatible for those who log. */
    private static final String KEPT = "org.slf4j";

    private CommandLibraries() {}

    /** Tells whether the package may hold other classes on node 0. */
    public static boolean mayDiffer(String packageName) {
        return holds(KEPT, packageName) || FETCHED.stream().anyMatch(library -> holds(library, packageName));
    }

    /** Returns the libraries that a worker takes from node 0. It takes each whole, or two versions would be mixed. */
    public static List<String> toFetch(Collection<String> changedPackages) {
        return FETCHED.stream()
                .filter(library -> changedPackages.stream().anyMatch(name -> holds(library, name)))
                .toList();
    }

    /** {@code name} is that of a package or a class. */
    static boolean holds(String library, String name) {
        return name.equals(library) || name.startsWith(library + ".");
    }
}
