package io.tempo;

public interface ChareProxy extends TempoProxy {}
