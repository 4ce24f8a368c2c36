package io.tempo.pekko.internal.join;

import com.typesafe.config.ConfigValue;
import io.tempo.pekko.internal.classes.CommandLibraries;
import io.tempo.pekko.internal.classes.FetchingClassLoader;
import io.tempo.pekko.internal.classes.MissingClasses;
import io.tempo.pekko.internal.config.BuildInfo;
import io.tempo.pekko.internal.config.ClassChecksums;
import io.tempo.pekko.internal.config.ClassPath;
import io.tempo.pekko.internal.config.ClusterSettings;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * What the nodes of a job must agree on: Tempo's version, some settings, and a checksum of each package's classes.
 *
 * @param hasClassesInMemory whether the node may have classes that {@code packages} does not cover
 * @param canReplaceLibraries whether all of the program's classes on this worker would see fetched {@link CommandLibraries}
 */
public record Fingerprint(
        String version,
        Map<String, String> settings,
        Map<String, Long> packages,
        boolean hasClassesInMemory,
        boolean canReplaceLibraries)
        implements Serializable {
    /** Used when node 0 starts the other nodes itself, since they cannot differ from it. */
    static final Fingerprint NONE = new Fingerprint("", Map.of(), Map.of());

    private static final int MAX_NAMED = 5;

    Fingerprint(String version, Map<String, String> settings, Map<String, Long> packages) {
        this(version, settings, packages, false, false);
    }

    public static Fingerprint of(ClusterSettings cluster, ClassLoader classLoader) {
        ClassPath classPath = ClassPath.of(classLoader);
        boolean canReplaceLibraries = FetchingClassLoader.holdsOnlyProgram(classLoader);
        return cluster.seed == null ? NONE : of(cluster, classPath, ClassChecksums.of(classPath), canReplaceLibraries);
    }

    public static Fingerprint of(ClusterSettings cluster, ClassPath classPath, ClassChecksums checksums) {
        return cluster.seed == null ? NONE : of(cluster, classPath, checksums, false);
    }

    private static Fingerprint of(
            ClusterSettings cluster, ClassPath classPath, ClassChecksums checksums, boolean canReplaceLibraries) {
        Map<String, String> settings = new TreeMap<>();
        // A worker that has not set a limit takes it from node 0, which may have it from the program's
        // application.conf.
        cluster.config.withOnlyPath("tempo.limits").entrySet().stream()
                .filter(limit -> !cluster.isWorker || !isDefault(limit.getValue()))
                .forEach(limit -> settings.put(
                        limit.getKey(), String.valueOf(limit.getValue().unwrapped())));
        settings.put("tempo.cluster.link", cluster.isDirect ? "direct" : "artery");
        settings.put("tempo.cluster.failure-timeout", ClusterSettings.describe(cluster.failureTimeout));
        // A worker whose tempo.nodes is the default of 1 has not set it, and takes the count from node 0.
        if (!cluster.isWorker || cluster.nodes != 1) {
            settings.put("tempo.nodes", String.valueOf(cluster.nodes));
        }
        return new Fingerprint(
                BuildInfo.version(), settings, checksums.byPackage(), !classPath.isComplete(), canReplaceLibraries);
    }

    private static boolean isDefault(ConfigValue value) {
        String resource = value.origin().resource();
        return resource != null && resource.endsWith("reference.conf");
    }

    /**
     * Lists the differences that keep this node from joining node 0's job. A package that only one of them has is
     * allowed, since a worker fetches what it lacks.
     */
    List<String> differencesFrom(Fingerprint main) {
        if (!version.equals(main.version)) {
            return List.of("it runs Tempo " + version + ", and node 0 runs Tempo " + main.version);
        }
        List<String> differences = new ArrayList<>();
        settings.forEach((key, value) -> {
            if (!value.equals(main.settings.get(key))) {
                differences.add("its " + key + " is " + value + ", and node 0's is " + main.settings.get(key));
            }
        });
        List<String> changed = packagesChangedFrom(main).stream()
                .filter(name -> !(canReplaceLibraries && CommandLibraries.mayDiffer(name)))
                .map(name -> name.isEmpty() ? "(unnamed)" : name)
                .toList();
        if (!changed.isEmpty()) {
            differences.add("its classes differ from node 0's in " + describe(changed));
        }
        return differences;
    }

    MissingClasses missingFrom(Fingerprint main) {
        return new MissingClasses(
                !packages.keySet().containsAll(main.packages.keySet()),
                main.hasClassesInMemory,
                CommandLibraries.toFetch(packagesChangedFrom(main)));
    }

    private List<String> packagesChangedFrom(Fingerprint main) {
        List<String> changed = new ArrayList<>();
        main.packages.forEach((name, checksum) -> {
            if (packages.containsKey(name) && !checksum.equals(packages.get(name))) {
                changed.add(name);
            }
        });
        return changed;
    }

    private static String describe(List<String> packages) {
        int unnamed = packages.size() - MAX_NAMED;
        return (packages.size() == 1 ? "the package " : "the packages ")
                + String.join(", ", packages.stream().limit(MAX_NAMED).toList())
                + (unnamed > 0 ? " and " + unnamed + " more" : "");
    }
}
