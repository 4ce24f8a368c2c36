package io.tempo.internal.context;

import static java.util.Objects.requireNonNull;

import io.tempo.ChareProxy;
import io.tempo.CollectionProxy;
import io.tempo.Layout;
import io.tempo.Match;
import io.tempo.Member;
import io.tempo.Message;
import io.tempo.Op;
import io.tempo.Pending;
import io.tempo.Select;
import io.tempo.Slice;
import io.tempo.Tag;
import io.tempo.internal.address.ChareRef;
import io.tempo.internal.chare.LocalChare;
import io.tempo.internal.codec.Codec;
import io.tempo.internal.collective.Allgather;
import io.tempo.internal.collective.AllgatherInPlace;
import io.tempo.internal.collective.Alltoall;
import io.tempo.internal.collective.AlltoallInto;
import io.tempo.internal.collective.Barrier;
import io.tempo.internal.collective.Bcast;
import io.tempo.internal.collective.BcastInPlace;
import io.tempo.internal.collective.Collective;
import io.tempo.internal.collective.Gather;
import io.tempo.internal.collective.ReduceScatter;
import io.tempo.internal.collective.Reduction;
import io.tempo.internal.collective.Scan;
import io.tempo.internal.collective.Scatter;
import io.tempo.internal.collective.SparseAlltoall;
import io.tempo.internal.collective.Split;
import io.tempo.internal.collective.base.Call;
import io.tempo.internal.collective.base.LocalRank;
import io.tempo.internal.job.Outcome;
import io.tempo.internal.layout.InternalMessaging;
import io.tempo.internal.mailbox.Patterns;
import io.tempo.internal.team.Rendezvous;
import io.tempo.internal.team.SpinAllreduce;
import io.tempo.internal.team.Team;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;

/** Implements {@link Member}, the {@code self} that the code of a collection's member calls. */
public final class MemberContext extends ChareContext implements Member, InternalMessaging {
    private final Team team;
    private final int index;
    private final int slot;

    /** The rendezvous of this member's next collective call. */
    private Rendezvous rendezvous;

    private boolean isDraining;

    public MemberContext(ContextServices services, LocalChare chare, int index, Rendezvous first) {
        super(services, chare, chare.ref.inContext(first.team.collection.context()));
        this.team = first.team;
        this.index = index;
        this.slot = team.collection.rankMap().slotOf(index);
        this.rendezvous = first;
    }

    @Override
    public int index() {
        return index;
    }

    @Override
    public int size() {
        return team.collection.size();
    }

    @Override
    public CollectionProxy collection() {
        return team.collection;
    }

    @Override
    public <T extends @Nullable Object> void send(int to, Tag<T> tag, T value) {
        send(team.collection.at(to), tag, value);
    }

    @Override
    public <T extends @Nullable Object> void transfer(int to, Tag<T> tag, T value) {
        transfer(team.collection.at(to), tag, value);
    }

    @Override
    public <A> void sendSlice(int to, Tag<A> tag, Slice<A> slice) {
        sendSlice(team.collection.at(to), tag, slice);
    }

    @Override
    public <T extends @Nullable Object> T receive(int from, Tag<T> tag) {
        return receive(tag.from(team.collection.at(from)));
    }

    @Override
    public void barrier() {
        LocalRank rank = enter();
        SpinAllreduce spin = team.spinAllreduceFor(rendezvous.serial);
        if (spin == null || !spin.barrier(chare.strand(), slot, callNumber())) {
            run(new Barrier(rank, Barrier.BLOCKING), null);
        }
    }

    @Override
    public <T extends @Nullable Object> T bcast(int root, @Nullable T value) {
        return run(new Bcast<T>(enter(), index, "bcast", checkRoot(root), value), index == root ? value : null);
    }

    @Override
    public <T extends @Nullable Object> @Nullable T reduce(int root, T value, Op<T> op) {
        return run(Reduction.<T>toRoot(enter(), index, "reduce", checkRoot(root), value, op), value);
    }

    @Override
    @SuppressWarnings("unchecked") // The result has the class of the value.
    public <T extends @Nullable Object> T allreduce(T value, Op<T> op) {
        LocalRank rank = enter();
        Object result = allreduceBySpinning(value, op, false);
        return result != null ? (T) result : run(Reduction.<T>toAll(rank, index, "allreduce", value, op), value);
    }

    private @Nullable Object allreduceBySpinning(@Nullable Object value, Op<?> op, boolean isInPlace) {
        SpinAllreduce spin = team.spinAllreduceFor(rendezvous.serial);
        return spin == null ? null : spin.allreduce(chare.strand(), slot, callNumber(), value, op, isInPlace);
    }

    @Override
    public <T extends @Nullable Object> void reduceTo(ChareProxy to, Tag<T> tag, T value, Op<T> op) {
        node.resolve(to);
        requireNonNull(tag, "tag");
        T result = run(Reduction.<T>toRoot(enter(), index, "reduceTo", 0, value, op), value);
        if (index == 0) {
            transfer(to, tag, result);
        }
    }

    @Override
    public <A> void bcastInPlace(int root, A array) {
        run(new BcastInPlace(enter(), index, checkRoot(root), array), index == root ? array : null);
    }

    @Override
    public <A> void allreduceInPlace(A array, Op<A> op) {
        LocalRank rank = enter();
        if (allreduceBySpinning(array, op, true) == null) {
            run(Reduction.toAllInPlace(rank, index, array, op), array);
        }
    }

    @Override
    public <T extends @Nullable Object> T scan(T value, Op<T> op) {
        return run(new Scan<T>(enter(), index, true, value, op), value);
    }

    @Override
    public <T extends @Nullable Object> T exscan(T value, T atFirst, Op<T> op) {
        T before = run(new Scan<T>(enter(), index, false, value, op), value);
        return index == 0 ? atFirst : before;
    }

    @Override
    public <T extends @Nullable Object> List<T> gather(int root, T value) {
        return run(new Gather<T>(enter(), index, checkRoot(root), value), value);
    }

    @Override
    public <T extends @Nullable Object> List<T> allgather(T value) {
        return run(new Allgather<T>(enter(), value), value);
    }

    @Override
    public <A> void allgatherInPlace(A array, Layout layout) {
        run(new AllgatherInPlace(enter(), array, layout), array);
    }

    @Override
    public <T extends @Nullable Object> T scatter(int root, @Nullable List<? extends T> values) {
        return run(new Scatter<T>(enter(), index, checkRoot(root), values), index == root ? values : null);
    }

    @Override
    public <T extends @Nullable Object> List<T> alltoall(List<? extends T> values) {
        return run(new Alltoall<T>(enter(), values), values);
    }

    @Override
    public <A> void alltoallInto(List<Slice<A>> from, List<Slice<A>> into) {
        run(AlltoallInto.of(enter(), from, into), from);
    }

    @Override
    public <T extends @Nullable Object> SortedMap<Integer, T> exchange(Map<Integer, ? extends T> outgoing) {
        return run(
                new SparseAlltoall<T>(enter(), index, outgoing),
                node.recorder() == null ? null : new ArrayList<@Nullable Object>(outgoing.values()));
    }

    @Override
    public <T extends @Nullable Object> void drain(Match<T> match, Select.Handler<T> handler) throws Exception {
        Patterns<T> patterns = Patterns.of(match);
        requireNonNull(handler, "handler");
        enter();
        Rendezvous current = rendezvous;
        rendezvous = current.useFor(callNumber());
        isDraining = true;
        try {
            services.drains()
                    .run(chare, slot, current, patterns, envelope -> handler.handle(this.<T>messageOf(envelope)));
        } finally {
            isDraining = false;
        }
    }

    @Override
    public <T extends @Nullable Object> T reduceScatter(List<? extends T> values, Op<T> op) {
        return run(new ReduceScatter<T>(enter(), index, values, op), values);
    }

    @Override
    public Member split(int color, int key) {
        Split.TeamFactory<Rendezvous> teamFactory =
                (members, context) -> new Team(team.set, team.collection.split(members, context)).firstRendezvous();
        Split.Place<Rendezvous> place =
                run(new Split<>(enter(), index, color, key, chare.freshContext(), teamFactory), null);
        return new MemberContext(services, chare, place.index(), place.team());
    }

    @Override
    @SuppressWarnings("NullAway") // Void has only null.
    public Pending<Void> barrierAsync() {
        return begin(new Barrier(enter(), Barrier.ASYNC), null);
    }

    @Override
    public <T extends @Nullable Object> Pending<T> bcastAsync(int root, @Nullable T value) {
        return begin(new Bcast<T>(enter(), index, "bcastAsync", checkRoot(root), value), index == root ? value : null);
    }

    @Override
    public <T extends @Nullable Object> Pending<T> allreduceAsync(T value, Op<T> op) {
        return begin(Reduction.<T>toAll(enter(), index, "allreduceAsync", value, op), value);
    }

    @Override
    public void transferHidden(ChareProxy to, Tag<Object> tag, Object value) {
        chare.enter();
        ChareRef target = (ChareRef) node.resolve(to);
        services.router().send(chare, address, target.inContext(ChareRef.hidden(target.context())), tag, value, true);
    }

    @Override
    public Message<Object> receiveHidden(Match<Object> match) {
        return messageOf(take(ChareRef.hidden(address.context()), Patterns.of(match)));
    }

    @Override
    public long agreeOn(String kind, String details) {
        long callNumber = callNumber();
        run(new Barrier(enter(), Call.described(kind, details)), null);
        return callNumber;
    }

    @Override
    public RuntimeException peerLeft(ChareProxy peer, String call) {
        return chare.peerEnded((ChareRef) peer, Outcome.CLEAN, () -> "in " + call);
    }

    @Override
    public boolean isOnThisNode(ChareProxy chare) {
        return ((ChareRef) chare).node() == node.index();
    }

    @Override
    public void moveTo(int target) {
        chare.enter();
        if (!services.steps().requestMove(address, target)) {
            chare.checkStopped();
            throw new IllegalStateException(address + " cannot move, since its array was not made from Steps.");
        }
    }

    /** Ends a step and waits for all members to do so. Returns the bitwise or of their flags. */
    public int endStep(String kind, int flags) {
        chare.endStep();
        return run(Reduction.ofFlags(enter(), index, kind, flags), null);
    }

    private <R extends @Nullable Object> Pending<R> begin(Collective<R> part, @Nullable Object value) {
        record(rendezvous, part, value, now(node.recorder()));
        Rendezvous current = rendezvous;
        rendezvous = current.useFor(callNumber());
        return current.enterAsync(chare, slot, part);
    }

    /** Returns the number of this member's next collective call. */
    private long callNumber() {
        SpinAllreduce spin = team.spinAllreduceFor(rendezvous.serial);
        return rendezvous.serial + (spin == null ? 0 : spin.completedBy(slot));
    }

    private LocalRank enter() {
        chare.enter();
        if (isDraining) {
            throw new IllegalStateException(
                    address + " is inside a drain. Its handler must not call a collective of the same collection.");
        }
        chare.endRunOfReceives();
        return team.localRank;
    }

    private int checkRoot(int root) {
        return team.collection.checkIndex(root, "root");
    }

    private <R extends @Nullable Object> R run(Collective<R> part, @Nullable Object value) {
        Rendezvous current = rendezvous;
        rendezvous = current.useFor(callNumber());
        if (node.recorder() == null) {
            return part.finish(current.enter(chare, slot, part));
        }
        long startNanos = node.recorder().now();
        try {
            return part.finish(current.enter(chare, slot, part));
        } finally {
            record(current, part, value, startNanos);
        }
    }

    private void record(Rendezvous call, Collective<?> part, @Nullable Object value, long startNanos) {
        if (node.recorder() != null) {
            call.record(node.recorder(), chare.ref, part.call().kind(), Codec.sizeOf(value), startNanos);
        }
    }
}
