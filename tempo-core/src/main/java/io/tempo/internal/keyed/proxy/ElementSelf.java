package io.tempo.internal.keyed.proxy;

import static java.util.Objects.requireNonNull;

import com.typesafe.config.Config;
import io.tempo.Actors;
import io.tempo.ArrayProxy;
import io.tempo.ArraySpec;
import io.tempo.Body;
import io.tempo.Chare;
import io.tempo.ChareProxy;
import io.tempo.CollectionProxy;
import io.tempo.Computation;
import io.tempo.Counters;
import io.tempo.Element;
import io.tempo.Ended;
import io.tempo.GroupProxy;
import io.tempo.Keyed;
import io.tempo.KeyedSpec;
import io.tempo.Match;
import io.tempo.Member;
import io.tempo.Message;
import io.tempo.Pending;
import io.tempo.Scheduled;
import io.tempo.Select;
import io.tempo.Shared;
import io.tempo.Slice;
import io.tempo.Tag;
import io.tempo.TempoProxy;
import io.tempo.internal.codec.KeyCodec;
import io.tempo.internal.codec.value.Immutable;
import io.tempo.internal.element.Runner;
import java.io.Serializable;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Implements {@link Element}. It passes the methods of {@link Chare} on to the chare of the element's running call. */
public record ElementSelf<K, I>(KeyedRef<K, I> siblings, K key) implements Element<K, I>, Immutable, Serializable {
    private Runner runner() {
        Runner runner = Runner.current();
        if (runner == null || !runner.runs(this, siblings.address().id(), requireNonNull(key))) {
            throw new IllegalStateException(
                    "Use the self of " + this + " only in that element's factory and calls, and only on their thread.");
        }
        return runner;
    }

    private KeyedRuntime runtime() {
        return KeyedRuntime.of(siblings.address());
    }

    private Chare chare() {
        return runtime().contextOf(runner().chare());
    }

    @Override
    public void remove() {
        Runner runner = runner();
        runner.enter();
        runner.remove();
    }

    @Override
    public ChareProxy proxy() {
        return Actors.addressOf(siblings.at(key));
    }

    @Override
    public int node() {
        return runtime().node().index();
    }

    @Override
    public int nodes() {
        return runtime().node().count();
    }

    @Override
    public List<Integer> liveNodes() {
        return chare().liveNodes();
    }

    @Override
    public void watchNodes(Tag<List<Integer>> tag) {
        chare().watchNodes(tag);
    }

    @Override
    public Config config() {
        return runtime().node().config();
    }

    @Override
    public Duration now() {
        return Duration.ofNanos(runtime().node().scheduler().nowNanos());
    }

    @Override
    public String toString() {
        return siblings + "[" + KeyCodec.describe(KeyCodec.encode(requireNonNull(key))) + "]";
    }

    @Override
    public void sleep(Duration duration) {
        chare().sleep(duration);
    }

    @Override
    public <T extends @Nullable Object> void send(ChareProxy to, Tag<T> tag, T value) {
        chare().send(to, tag, value);
    }

    @Override
    public <T extends @Nullable Object> void transfer(ChareProxy to, Tag<T> tag, T value) {
        chare().transfer(to, tag, value);
    }

    @Override
    public <T extends @Nullable Object> void sendAll(CollectionProxy to, Tag<T> tag, T value) {
        chare().sendAll(to, tag, value);
    }

    @Override
    public <T extends @Nullable Object> T receive(Match<T> match) {
        return chare().<T>receive(match);
    }

    @Override
    public <T extends @Nullable Object> Message<T> receiveMessage(Match<T> match) {
        return chare().<T>receiveMessage(match);
    }

    @Override
    public <T extends @Nullable Object> Optional<Message<T>> poll(Match<T> match, Duration wait) {
        return chare().<T>poll(match, wait);
    }

    @Override
    public boolean probe(Match<?> match) {
        return chare().probe(match);
    }

    @Override
    public Select select() {
        return chare().select();
    }

    @Override
    public ChareProxy spawn(Body<Chare> body) {
        return chare().spawn(body);
    }

    @Override
    public ChareProxy spawn(int node, Body<Chare> body) {
        return chare().spawn(node, body);
    }

    @Override
    public <R extends @Nullable Object> Pending<R> fork(Computation<Chare, ? extends R> body) {
        return chare().<R>fork(body);
    }

    @Override
    public <R extends @Nullable Object> Pending<R> fork(int node, Computation<Chare, ? extends R> body) {
        return chare().<R>fork(node, body);
    }

    @Override
    public ArrayProxy array(int size, Body<? super Member> body) {
        return chare().array(size, body);
    }

    @Override
    public GroupProxy group(Body<? super Member> body) {
        return chare().group(body);
    }

    @Override
    public <R extends @Nullable Object> List<R> compute(int size, Computation<? super Member, ? extends R> body) {
        return chare().<R>compute(size, body);
    }

    @Override
    public void join(TempoProxy proxy) {
        chare().join(proxy);
    }

    @Override
    public boolean join(TempoProxy proxy, Duration timeout) {
        return chare().join(proxy, timeout);
    }

    @Override
    public void watch(TempoProxy proxy, Tag<Ended> tag) {
        chare().watch(proxy, tag);
    }

    @Override
    public void stop(TempoProxy proxy) {
        chare().stop(proxy);
    }

    @Override
    public ArrayProxy array(ArraySpec spec, Body<? super Member> body) {
        return chare().array(spec, body);
    }

    @Override
    public <R extends @Nullable Object> List<R> compute(ArraySpec spec, Computation<? super Member, ? extends R> body) {
        return chare().<R>compute(spec, body);
    }

    @Override
    public <A> int receiveInto(Match<A> match, A array) {
        return chare().receiveInto(match, array);
    }

    @Override
    public <A> void sendSlice(ChareProxy to, Tag<A> tag, Slice<A> slice) {
        chare().sendSlice(to, tag, slice);
    }

    @Override
    public <A> int receiveSlice(Match<A> match, Slice<A> into) {
        return chare().receiveSlice(match, into);
    }

    @Override
    public <R extends @Nullable Object> Pending<R> forkAnywhere(Computation<Chare, ? extends R> body) {
        return chare().<R>forkAnywhere(body);
    }

    @Override
    public <R extends @Nullable Object> Pending<R> forkRetried(int attempts, Computation<Chare, ? extends R> body) {
        return chare().<R>forkRetried(attempts, body);
    }

    @Override
    public <L, J> Keyed<L, J> keyed(Class<J> type, KeyedSpec<L> spec, Computation<Element<L, J>, ? extends J> factory) {
        return chare().keyed(type, spec, factory);
    }

    @Override
    public <T extends @Nullable Object> Shared<T> share(T value) {
        return chare().<T>share(value);
    }

    @Override
    public void register(String name, ChareProxy chare) {
        chare().register(name, chare);
    }

    @Override
    public Optional<ChareProxy> find(String name, Duration wait) {
        return chare().find(name, wait);
    }

    @Override
    public <T extends @Nullable Object> Scheduled sendAfter(Duration delay, ChareProxy to, Tag<T> tag, T value) {
        return chare().sendAfter(delay, to, tag, value);
    }

    @Override
    public <T extends @Nullable Object> Scheduled sendEvery(Duration period, ChareProxy to, Tag<T> tag, T value) {
        return chare().sendEvery(period, to, tag, value);
    }

    @Override
    public Counters counters(int node) {
        return chare().counters(node);
    }

    @Override
    public void declareWork(Duration duration) {
        Runner runner = runner();
        // A real run ignores it, so it should not cost the making of a chare there.
        if (runner.node().scheduler().isSimulated() || duration.isNegative()) {
            chare().declareWork(duration);
        } else {
            runner.enter();
        }
    }
}
