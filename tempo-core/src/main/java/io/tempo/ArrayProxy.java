package io.tempo;

/** The address of an array, which has any number of members. Do not implement this interface: it will gain methods. */
public interface ArrayProxy extends CollectionProxy {}
