package io.tempo.internal.codec.value;

/** Marks Tempo's own classes whose instances nobody can change, so that chares in one JVM may share them. */
public interface Immutable {}
