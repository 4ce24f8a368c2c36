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

/** A redistribution. Each owner works out its own routes when it first needs them, and keeps them. */
public final class Plan implements Redistribution {
    private static final long serialVersionUID = 1;

    /** The key is the plan's fingerprint. In {@link #run} it is mixed with the number of the call. */
    private static final Tag<Object> PIECES = Tag.of("redistribution");

    private static final Tag<Object> RETURNED = Tag.of("redistribution done");

    private final LayoutImpl from;
    private final LayoutImpl to;
    private final long fingerprint;
    private final String description;
    private final transient Map<Integer, List<Route>> outgoing = new ConcurrentHashMap<>();
    private final transient Map<Integer, List<Route>> incoming = new ConcurrentHashMap<>();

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
        return Math.min(from.stretchEnd(start), to.stretchEnd(start)) - start;
    }

    private List<Route> routesFrom(int owner) {
        return routes(outgoing, owner, this::piecesFrom, Piece::newOwner);
    }

    private List<Route> routesTo(int owner) {
        return routes(incoming, owner, this::piecesTo, Piece::oldOwner);
    }

    private static List<Route> routes(
            Map<Integer, List<Route>> known,
            int owner,
            IntFunction<Stream<Piece>> pieces,
            ToIntFunction<Piece> peerOf) {
        List<Route> routes = known.get(owner);
        if (routes == null) {
            Map<Integer, Route> byPeer = new TreeMap<>();
            pieces.apply(owner)
                    .forEach(piece -> byPeer.computeIfAbsent(peerOf.applyAsInt(piece), Route::new)
                            .add((int) piece.oldOffset(), (int) piece.newOffset(), (int) piece.length()));
            routes = List.copyOf(byPeer.values());
            known.put(owner, routes);
        }
        return routes;
    }

    @Override
    public <A> void send(Member self, CollectionProxy receivers, A source) {
        PrimitiveArray kind = checkLocal(self, from, source);
        checkOwners(receivers, to);
        for (Route route : routesFrom(self.index())) {
            ((HiddenMail) self)
                    .transferHidden(receivers.at(route.peer), PIECES.at(fingerprint), pack(route, kind, source));
        }
    }

    private static Object pack(Route route, PrimitiveArray kind, Object source) {
        Object packed = kind.newArray(route.elements());
        route.copy(source, false, packed, true);
        return packed;
    }

    @Override
    public <A> void receive(Member self, CollectionProxy senders, A target) {
        checkLocal(self, to, target);
        checkOwners(senders, from);
        for (Route route : routesTo(self.index())) {
            take(self, senders.at(route.peer), route, target);
        }
    }

    private void take(Member self, ChareProxy sender, Route route, Object target) {
        HiddenMail mail = (HiddenMail) self;
        Message<Object> message = mail.receiveHidden(PIECES.anyKey().from(sender));
        Object source = message.value();
        boolean isSamePlan = message.tag().equals(PIECES.at(fingerprint));
        if (!isSamePlan || source.getClass() != target.getClass()) {
            throw new CollectiveMismatchException(self.proxy() + " receives a "
                    + target.getClass().getTypeName() + " by " + this + ", but " + sender + " sent a "
                    + source.getClass().getTypeName() + " by " + (isSamePlan ? "it." : "another plan."));
        }
        route.copy(source, true, target, false);
    }

    @Override
    @SuppressWarnings("ReferenceEquality")
    public <A> void run(Member self, A source, A target) {
        PrimitiveArray kind = checkLocal(self, from, source);
        if (checkLocal(self, to, target) != kind || (source == target && Array.getLength(source) > 0)) {
            throw new IllegalArgumentException("A redistribution takes two different arrays of one type.");
        }
        HiddenMail mail = (HiddenMail) self;
        long callNumber = mail.agreeOn("Redistribution.run", source.getClass().getTypeName() + ", " + description);
        // A run that throws leaves messages behind, which a later run must not take for its own.
        long key = LayoutImpl.mix(fingerprint, callNumber);
        Map<ChareProxy, Loan> loans = new LinkedHashMap<>();
        try {
            for (Route route : routesFrom(self.index())) {
                ChareProxy receiver = self.collection().at(route.peer);
                if (route.peer == self.index()) {
                    route.copy(source, false, target, false);
                } else if (mail.isOnThisNode(receiver)) {
                    Loan loan = new Loan(source);
                    loans.put(receiver, loan);
                    mail.transferHidden(receiver, PIECES.at(key), loan);
                } else {
                    mail.transferHidden(receiver, PIECES.at(key), pack(route, kind, source));
                }
            }
            for (Route route : routesTo(self.index())) {
                if (route.peer != self.index()) {
                    takeInRun(mail, key, self.collection().at(route.peer), route, target);
                }
            }
            loans.keySet()
                    .forEach(borrower -> mail.receiveHidden(RETURNED.at(key).from(borrower)));
        } finally {
            loans.forEach((borrower, loan) -> loan.recall());
        }
    }

    private void takeInRun(HiddenMail mail, long key, ChareProxy sender, Route route, Object target) {
        Object pieces = mail.receiveHidden(PIECES.at(key).from(sender)).value();
        if (!(pieces instanceof Loan loan)) {
            route.copy(pieces, true, target, false);
        } else if (loan.copy(route, target)) {
            mail.transferHidden(sender, RETURNED.at(key), true);
        } else {
            throw mail.peerLeft(sender, "Redistribution.run");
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
