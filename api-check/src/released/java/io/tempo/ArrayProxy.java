package io.tempo;

public interface ArrayProxy extends CollectionProxy {}
