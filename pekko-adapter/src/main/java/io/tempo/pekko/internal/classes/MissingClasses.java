package io.tempo.pekko.internal.classes;

import java.io.Serializable;

/**
 * What node 0 can tell a worker about the classes that it lacks.
 *
 * @param lacksPackages whether a package on node 0's class path is missing from the worker's
 * @param hasClassesInMemory whether node 0 may have classes that are on no class path, as under JShell
 */
public record MissingClasses(boolean lacksPackages, boolean hasClassesInMemory) implements Serializable {}
