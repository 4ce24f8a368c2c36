package io.tempo;

/**
 * The address of a chare or a collection. It is immutable, has {@code equals}, and can be sent and captured. It is
 * valid in the job that made it, even after the chare has ended. Any thread may use it. Do not implement this
 * interface: it will gain methods.
 */
public interface TempoProxy {}
