package io.tempo;

/** The address of a group, which has one member on each node. Do not implement this interface: it will gain methods. */
public interface GroupProxy extends CollectionProxy {}
