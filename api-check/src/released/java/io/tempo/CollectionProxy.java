package io.tempo;

public interface CollectionProxy extends TempoProxy, Iterable<ChareProxy> {
    int size();

    ChareProxy at(int index);

    int indexOf(ChareProxy chare);
}
