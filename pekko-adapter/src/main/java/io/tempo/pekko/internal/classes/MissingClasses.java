package io.tempo.pekko.internal.classes;

import java.io.Serializable;
import java.util.List;

/**
 * What node 0 can tell a worker about the classes that it lacks.
 *
 * @param lacksPackages whether a package on node 0's class path is missing from the worker's
 * @param hasClassesInMemory whether node 0 may have classes that are on no class path, as under JShell
 * @param libraries the {@link CommandLibraries} that the worker must fetch, because it has another version
 */
public record MissingClasses(boolean lacksPackages, boolean hasClassesInMemory, List<String> libraries)
        implements Serializable {
    public MissingClasses(boolean lacksPackages, boolean hasClassesInMemory) {
        this(lacksPackages, hasClassesInMemory, List.of());
    }
}
