package io.tempo.internal.layout;

import io.tempo.ChareProxy;
import io.tempo.CollectionProxy;
import io.tempo.CollectiveMismatchException;
import io.tempo.Layout;
import io.tempo.Member;
import io.tempo.Message;
import io.tempo.Redistribution;
import io.tempo.Tag;
import io.tempo.internal.codec.value.PrimitiveArray;
import java.lang.reflect.Array;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntFunction;
import java.util.function.ToIntFunction;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** A redistribution. Each owner works out its own transfers when it first needs them, and they are cached. */
public final class Plan implements Redistribution {
    private static final long serialVersionUID = 1;

    /** The key is the plan's fingerprint. In {@link #run} it is mixed with the number of the call. */
    private static final Tag<Object> PIECES = Tag.of("redistribution");

    private static final Tag<Object> RETURNED = Tag.of("redistribution done");

    private final LayoutImpl from;
    private final LayoutImpl to;
    private final long fingerprint;
    private final String description;
    private final transient Map<Integer, List<PeerTransfer>> outgoing = new ConcurrentHashMap<>();
    private final transient Map<Integer, List<PeerTransfer>> incoming = new ConcurrentHashMap<>();

    public Plan(Layout from, Layout to) {
        this.from = LayoutImpl.of(from);
        this.to = LayoutImpl.of(to);
        if (from.length() != to.length()) {
            throw new IllegalArgumentException(
                    "Cannot redistribute from " + from + " to " + to + ": their lengths differ.");
        }
        this.fingerprint = LayoutImpl.mix(LayoutImpl.mix(3, this.from.fingerprint()), this.to.fingerprint());
        this.description = this + ", number " + Long.toHexString(fingerprint);
    }

    private Object readResolve() {
        return new Plan(from, to);
    }

    @Override
    public Layout from() {
        return from;
    }

    @Override
    public Layout to() {
        return to;
    }

    @Override
    public Stream<Piece> pieces() {
        return walk(from.length(), offset -> offset);
    }

    @Override
    public Stream<Piece> piecesFrom(int oldOwner) {
        return walk(from.count(oldOwner), offset -> from.globalOffset(oldOwner, offset));
    }

    @Override
    public Stream<Piece> piecesTo(int newOwner) {
        return walk(to.count(newOwner), offset -> to.globalOffset(newOwner, offset));
    }

    private Stream<Piece> walk(long count, java.util.function.LongUnaryOperator toGlobal) {
        return LongStream.iterate(
                        0, offset -> offset < count, offset -> offset + lengthAt(toGlobal.applyAsLong(offset)))
                .map(toGlobal)
                .mapToObj(start -> new Piece(
                        start,
                        lengthAt(start),
                        from.ownerOf(start),
                        from.localOffset(start),
                        to.ownerOf(start),
                        to.localOffset(start)));
    }

    private long lengthAt(long start) {
        return Math.min(from.runEnd(start), to.runEnd(start)) - start;
    }

    private List<PeerTransfer> transfersFrom(int owner) {
        return transfers(outgoing, owner, this::piecesFrom, Piece::newOwner);
    }

    private List<PeerTransfer> transfersTo(int owner) {
        return transfers(incoming, owner, this::piecesTo, Piece::oldOwner);
    }

    private static List<PeerTransfer> transfers(
            Map<Integer, List<PeerTransfer>> known,
            int owner,
            IntFunction<Stream<Piece>> pieces,
            ToIntFunction<Piece> peerOf) {
        List<PeerTransfer> transfers = known.get(owner);
        if (transfers == null) {
            Map<Integer, PeerTransfer> byPeer = new TreeMap<>();
            pieces.apply(owner)
                    .forEach(piece -> byPeer.computeIfAbsent(peerOf.applyAsInt(piece), PeerTransfer::new)
                            .add((int) piece.oldOffset(), (int) piece.newOffset(), (int) piece.length()));
            transfers = List.copyOf(byPeer.values());
            known.put(owner, transfers);
        }
        return transfers;
    }

    @Override
    public <A> void send(Member self, CollectionProxy receivers, A source) {
        PrimitiveArray kind = checkLocal(self, from, source);
        checkOwners(receivers, to);
        for (PeerTransfer transfer : transfersFrom(self.index())) {
            ((InternalMessaging) self)
                    .transferHidden(receivers.at(transfer.peer), PIECES.at(fingerprint), pack(transfer, kind, source));
        }
    }

    private static Object pack(PeerTransfer transfer, PrimitiveArray kind, Object source) {
        Object packed = kind.newArray(transfer.elements());
        transfer.copy(source, false, packed, true);
        return packed;
    }

    @Override
    public <A> void receive(Member self, CollectionProxy senders, A target) {
        checkLocal(self, to, target);
        checkOwners(senders, from);
        for (PeerTransfer transfer : transfersTo(self.index())) {
            take(self, senders.at(transfer.peer), transfer, target);
        }
    }

    private void take(Member self, ChareProxy sender, PeerTransfer transfer, Object target) {
        InternalMessaging messaging = (InternalMessaging) self;
        Message<Object> message = messaging.receiveHidden(PIECES.anyKey().from(sender));
        Object source = message.value();
        boolean isSamePlan = message.tag().equals(PIECES.at(fingerprint));
        if (!isSamePlan || source.getClass() != target.getClass()) {
            throw new CollectiveMismatchException(self.proxy() + " receives a "
                    + target.getClass().getTypeName() + " by " + this + ", but " + sender + " sent a "
                    + source.getClass().getTypeName() + " by " + (isSamePlan ? "it." : "another plan."));
        }
        transfer.copy(source, true, target, false);
    }

    @Override
    @SuppressWarnings("ReferenceEquality")
    public <A> void run(Member self, A source, A target) {
        PrimitiveArray kind = checkLocal(self, from, source);
        if (checkLocal(self, to, target) != kind || (source == target && Array.getLength(source) > 0)) {
            throw new IllegalArgumentException("A redistribution takes two different arrays of one type.");
        }
        InternalMessaging messaging = (InternalMessaging) self;
        long callNumber =
                messaging.agreeOn("Redistribution.run", source.getClass().getTypeName() + ", " + description);
        // A run that throws leaves messages behind, which a later run must not take for its own.
        long key = LayoutImpl.mix(fingerprint, callNumber);
        Map<ChareProxy, SharedSourceArray> sharedByReader = new LinkedHashMap<>();
        try {
            for (PeerTransfer transfer : transfersFrom(self.index())) {
                ChareProxy receiver = self.collection().at(transfer.peer);
                if (transfer.peer == self.index()) {
                    transfer.copy(source, false, target, false);
                } else if (messaging.isOnThisNode(receiver)) {
                    SharedSourceArray shared = new SharedSourceArray(source);
                    sharedByReader.put(receiver, shared);
                    messaging.transferHidden(receiver, PIECES.at(key), shared);
                } else {
                    messaging.transferHidden(receiver, PIECES.at(key), pack(transfer, kind, source));
                }
            }
            for (PeerTransfer transfer : transfersTo(self.index())) {
                if (transfer.peer != self.index()) {
                    takeInRun(messaging, key, self.collection().at(transfer.peer), transfer, target);
                }
            }
            sharedByReader
                    .keySet()
                    .forEach(reader -> messaging.receiveHidden(RETURNED.at(key).from(reader)));
        } finally {
            sharedByReader.forEach((reader, shared) -> shared.revoke());
        }
    }

    private void takeInRun(
            InternalMessaging messaging, long key, ChareProxy sender, PeerTransfer transfer, Object target) {
        Object pieces = messaging.receiveHidden(PIECES.at(key).from(sender)).value();
        if (!(pieces instanceof SharedSourceArray shared)) {
            transfer.copy(pieces, true, target, false);
        } else if (shared.copy(transfer, target)) {
            messaging.transferHidden(sender, RETURNED.at(key), true);
        } else {
            throw messaging.peerLeft(sender, "Redistribution.run");
        }
    }

    private static PrimitiveArray checkLocal(Member self, Layout layout, Object array) {
        PrimitiveArray kind = PrimitiveArray.require(array, "A redistribution");
        checkOwners(self.collection(), layout);
        if (Array.getLength(array) != layout.count(self.index())) {
            throw new IllegalArgumentException("Owner " + self.index() + " has " + layout.count(self.index())
                    + " elements in " + layout + ", but its array is a " + kind.describe(Array.getLength(array)) + ".");
        }
        return kind;
    }

    private static void checkOwners(CollectionProxy collection, Layout layout) {
        if (collection.size() != layout.owners()) {
            throw new IllegalArgumentException(collection + " has " + collection.size() + " members, but " + layout
                    + " has " + layout.owners() + " owners.");
        }
    }

    @Override
    public String toString() {
        return "the plan from " + from + " to " + to;
    }
}
