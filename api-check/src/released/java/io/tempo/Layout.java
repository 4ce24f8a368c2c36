package io.tempo;

import java.io.Serializable;

public interface Layout extends Serializable {
    static Layout block(long length, int owners) {
        throw null;
    }

    static Layout blockCyclic(long length, int owners, long blockLength) {
        throw null;
    }

    static Layout counts(long... counts) {
        throw null;
    }

    long length();

    int owners();

    long count(int owner);

    long globalOffset(int owner, long localOffset);

    int ownerOf(long globalOffset);

    long localOffset(long globalOffset);
}
