package io.tempo;

/** The address of one chare. Do not implement this interface: it will gain methods. */
public interface ChareProxy extends TempoProxy {}
