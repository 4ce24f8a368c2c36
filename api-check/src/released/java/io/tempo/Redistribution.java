package io.tempo;

import java.io.Serializable;
import java.util.stream.Stream;

public interface Redistribution extends Serializable {
    static Redistribution plan(Layout from, Layout to) {
        throw null;
    }

    record Piece(long globalOffset, long length, int oldOwner, long oldOffset, int newOwner, long newOffset) {}

    Layout from();

    Layout to();

    Stream<Piece> pieces();

    Stream<Piece> piecesFrom(int oldOwner);

    Stream<Piece> piecesTo(int newOwner);

    <A> void send(Member self, CollectionProxy receivers, A source);

    <A> void receive(Member self, CollectionProxy senders, A target);

    <A> void run(Member self, A source, A target);
}
