package io.tempo.internal.codec.value;

/** Marks a live object that a message may hold all the same: a handle travels in its place. No checkpoint may hold one. */
public interface Exportable extends NodeBound {}
