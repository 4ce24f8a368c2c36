package io.tempo.internal.context;

import static java.util.Objects.requireNonNull;

import com.typesafe.config.Config;
import io.tempo.ArrayProxy;
import io.tempo.ArraySpec;
import io.tempo.Body;
import io.tempo.Chare;
import io.tempo.ChareProxy;
import io.tempo.Computation;
import io.tempo.Counters;
import io.tempo.Element;
import io.tempo.Ended;
import io.tempo.GroupProxy;
import io.tempo.Keyed;
import io.tempo.KeyedSpec;
import io.tempo.Member;
import io.tempo.Pending;
import io.tempo.Shared;
import io.tempo.Tag;
import io.tempo.TempoProxy;
import io.tempo.internal.address.ChareRef;
import io.tempo.internal.address.Ref;
import io.tempo.internal.chare.LocalChare;
import io.tempo.internal.codec.value.NodeBound;
import io.tempo.internal.job.Outcome;
import io.tempo.internal.spawn.Results;
import io.tempo.internal.spawn.Spawner;
import io.tempo.internal.sync.DependentWait;
import io.tempo.internal.sync.Sleep;
import io.tempo.spi.Scheduler;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Implements {@link Chare}, the {@code self} that a chare's code calls, for one of the chare's addresses. */
public class ChareContext extends MessagingContext implements NodeBound {
    public ChareContext(ContextServices services, LocalChare chare, ChareRef address) {
        super(services, chare, address);
    }

    @Override
    public int node() {
        return node.index();
    }

    @Override
    public int nodes() {
        return node.count();
    }

    @Override
    public List<Integer> liveNodes() {
        return services.nodeWatch().liveNodes();
    }

    @Override
    public void watchNodes(Tag<List<Integer>> tag) {
        chare.enter();
        services.nodeWatch().watch(chare, address, requireNonNull(tag, "tag"));
    }

    @Override
    public Config config() {
        return node.config();
    }

    @Override
    public Duration now() {
        services.steps().onClockRead(chare);
        return Duration.ofNanos(node.scheduler().nowNanos());
    }

    @Override
    public void sleep(Duration duration) {
        chare.enter();
        chare.pause(new Sleep(duration), node.deadlineAfter(duration));
    }

    @Override
    public void declareWork(Duration duration) {
        chare.enter();
        if (duration.isNegative()) {
            throw new IllegalArgumentException("Work takes no time or more, but is declared as " + duration + ".");
        }
        node.scheduler().declareWork(TimeUnit.NANOSECONDS.convert(duration));
    }

    @Override
    public ChareProxy spawn(Body<Chare> body) {
        return spawn(node.index(), body);
    }

    @Override
    public ChareProxy spawn(int target, Body<Chare> body) {
        chare.enter();
        return (ChareProxy) services.spawner().chare(chare, target, new Spawner.Program(body, false), ref -> {});
    }

    @Override
    public <R extends @Nullable Object> Pending<R> fork(Computation<Chare, ? extends R> body) {
        return fork(node.index(), body);
    }

    @Override
    public <R extends @Nullable Object> Pending<R> fork(int target, Computation<Chare, ? extends R> body) {
        chare.enter();
        return PlacedFork.<R>start(services, chare, target, body);
    }

    @Override
    public ArrayProxy array(int size, Body<? super Member> body) {
        return array(ArraySpec.of(size), body);
    }

    @Override
    public ArrayProxy array(ArraySpec spec, Body<? super Member> body) {
        chare.enter();
        return (ArrayProxy) services.spawner().array(chare, spec, new Spawner.Program(body, false), ref -> {});
    }

    @Override
    public GroupProxy group(Body<? super Member> body) {
        chare.enter();
        return (GroupProxy) services.spawner().group(chare, new Spawner.Program(body, false));
    }

    @Override
    public <R extends @Nullable Object> List<R> compute(int size, Computation<? super Member, ? extends R> body) {
        return this.<R>compute(ArraySpec.of(size), body);
    }

    @Override
    public <R extends @Nullable Object> List<R> compute(ArraySpec spec, Computation<? super Member, ? extends R> body) {
        chare.enter();
        return this.<R>resultsOf(
                services.spawner().array(chare, spec, new Spawner.Program(body, true), services.results()::expect),
                spec.size());
    }

    @SuppressWarnings({"unchecked", "NullAway"}) // They are copies of the computation's Rs.
    protected final <R extends @Nullable Object> List<R> resultsOf(Ref ref, int size) {
        Results.ResultTable table = services.results().tableOf(ref);
        services.failures()
                .throwIfFailed(chare.await(table.ending(), new DependentWait.ForEnd("compute", "results", ref)));
        List<R> results = new ArrayList<>(size);
        for (int index = 0; index < size; index++) {
            results.add((R) table.take(index));
        }
        return results;
    }

    @Override
    public void join(TempoProxy proxy) {
        join(proxy, Scheduler.NO_DEADLINE);
    }

    @Override
    public boolean join(TempoProxy proxy, Duration timeout) {
        return join(proxy, node.deadlineAfter(timeout));
    }

    private boolean join(TempoProxy proxy, long deadlineNanos) {
        chare.enter();
        Outcome outcome = services.deathWatch().await(chare, node.resolve(proxy), deadlineNanos);
        if (outcome == null) {
            return false;
        }
        // If another member of this collection has failed, throw that first. It must not count as the program having
        // been told of the failure.
        chare.checkPeers();
        services.failures().throwIfFailed(outcome);
        return true;
    }

    @Override
    public void watch(TempoProxy proxy, Tag<Ended> tag) {
        chare.enter();
        services.deathWatch().watch(chare, address.context(), proxy, requireNonNull(tag, "tag"));
    }

    @Override
    public void stop(TempoProxy proxy) {
        chare.enter();
        services.stopper().stop(chare, node.resolve(proxy));
    }

    @Override
    public <R extends @Nullable Object> Pending<R> forkAnywhere(Computation<Chare, ? extends R> body) {
        chare.enter();
        return services.stealing().<R>fork(chare, 1, body);
    }

    @Override
    public <R extends @Nullable Object> Pending<R> forkRetried(int attempts, Computation<Chare, ? extends R> body) {
        chare.enter();
        if (attempts < 1) {
            throw new IllegalArgumentException("A fork needs 1 attempt or more, but is given " + attempts + ".");
        }
        return services.stealing().<R>fork(chare, attempts, body);
    }

    @Override
    @SuppressWarnings("unchecked") // It gives a copy of the T.
    public <T extends @Nullable Object> Shared<T> share(T value) {
        chare.enter();
        return (Shared<T>) services.sharing().share(chare, value);
    }

    @Override
    public <K, I> Keyed<K, I> keyed(Class<I> type, KeyedSpec<K> spec, Computation<Element<K, I>, ? extends I> factory) {
        chare.enter();
        return services.keyed().create(chare, type, spec, factory);
    }

    @Override
    public void register(String name, ChareProxy named) {
        chare.enter();
        ChareRef holder = (ChareRef) node.resolve(named);
        services.names().register(chare, requireNonNull(name, "name"), holder);
        services.steps().onRegistered(chare.ref, name, holder);
    }

    @Override
    public Optional<ChareProxy> find(String name, Duration wait) {
        chare.enter();
        return services.names().find(chare, requireNonNull(name, "name"), node.deadlineAfter(wait));
    }

    @Override
    public Counters counters(int target) {
        chare.enter();
        Counters counters = chare.await(
                services.metrics().readOn(node.checkNode(target)), () -> "for the counters of node " + target);
        chare.checkPeers();
        return counters;
    }

    @Override
    public String copyAdvice() {
        return "A chare stays on its node: pass its proxy() instead, and inside a body use that body's own parameter.";
    }

    @Override
    public String toString() {
        return address.toString();
    }
}
