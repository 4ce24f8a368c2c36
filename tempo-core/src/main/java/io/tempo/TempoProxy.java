package io.tempo;

/**
 * The address of a chare or a collection. It is immutable, has {@code equals}, and can be sent and captured. It is good
 * for the job that made it, also after the chare has ended. Do not implement this interface: it will gain methods.
 */
public interface TempoProxy {}
