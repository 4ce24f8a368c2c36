package io.tempo.internal.chare;

import static java.util.Objects.requireNonNull;

import io.tempo.ChareProxy;
import io.tempo.CollectionProxy;
import io.tempo.Member;
import io.tempo.Op;
import io.tempo.Tag;
import io.tempo.internal.collective.Barrier;
import io.tempo.internal.collective.Bcast;
import io.tempo.internal.collective.BcastInPlace;
import io.tempo.internal.collective.Collective;
import io.tempo.internal.collective.Reduction;
import io.tempo.internal.collective.Site;
import org.jspecify.annotations.Nullable;

/** A member of a collection as its code sees it. */
final class MemberView extends ChareView implements Member {
    private final Team team;
    private final int index;
    private final int slot;

    /** Where this member's next collective call takes place. */
    private Meeting meeting;

    MemberView(Cell cell, int index, Meeting first) {
        super(cell, cell.ref.inContext(first.team.collection.context()));
        this.team = first.team;
        this.index = index;
        this.slot = team.collection.roster().slotOf(index);
        this.meeting = first;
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
    public <T extends @Nullable Object> T receive(int from, Tag<T> tag) {
        return receive(tag.from(team.collection.at(from)));
    }

    @Override
    public void barrier() {
        run(new Barrier(enter()));
    }

    @Override
    public <T extends @Nullable Object> T bcast(int root, @Nullable T value) {
        return run(new Bcast<T>(enter(), index, checkRoot(root), value));
    }

    @Override
    public <T extends @Nullable Object> @Nullable T reduce(int root, T value, Op<T> op) {
        return run(Reduction.<T>toRoot(enter(), index, "reduce", checkRoot(root), value, op));
    }

    @Override
    public <T extends @Nullable Object> T allreduce(T value, Op<T> op) {
        return run(Reduction.<T>toAll(enter(), index, value, op));
    }

    @Override
    public <T extends @Nullable Object> void reduceTo(ChareProxy to, Tag<T> tag, T value, Op<T> op) {
        node.resolve(to);
        requireNonNull(tag, "tag");
        T result = run(Reduction.<T>toRoot(enter(), index, "reduceTo", 0, value, op));
        if (index == 0) {
            transfer(to, tag, result);
        }
    }

    @Override
    public <A> void bcastInPlace(int root, A array) {
        run(new BcastInPlace(enter(), checkRoot(root), array));
    }

    @Override
    public <A> void allreduceInPlace(A array, Op<A> op) {
        run(Reduction.toAllInPlace(enter(), index, array, op));
    }

    private Site enter() {
        cell.enter();
        return team.site;
    }

    private int checkRoot(int root) {
        return team.collection.checkIndex(root, "root");
    }

    private <R extends @Nullable Object> R run(Collective<R> part) {
        Meeting current = meeting;
        meeting = current.next();
        return part.finish(current.attend(cell, slot, part));
    }
}
