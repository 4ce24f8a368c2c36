package io.tempo;

public interface GroupProxy extends CollectionProxy {}
