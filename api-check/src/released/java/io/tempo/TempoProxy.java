package io.tempo;

public interface TempoProxy {}
