package io.tempo;

import com.typesafe.config.Config;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

public interface Chare {
    ChareProxy proxy();

    int node();

    int nodes();

    Config config();

    Duration now();

    void sleep(Duration duration);

    <T extends @Nullable Object> void send(ChareProxy to, Tag<T> tag, T value);

    <T extends @Nullable Object> void transfer(ChareProxy to, Tag<T> tag, T value);

    <T extends @Nullable Object> void sendAll(CollectionProxy to, Tag<T> tag, T value);

    <T extends @Nullable Object> T receive(Match<T> match);

    <T extends @Nullable Object> Message<T> receiveMessage(Match<T> match);

    <T extends @Nullable Object> Optional<Message<T>> poll(Match<T> match, Duration wait);

    boolean probe(Match<?> match);

    Select select();

    ChareProxy spawn(Body<Chare> body);

    ChareProxy spawn(int node, Body<Chare> body);

    <R extends @Nullable Object> Pending<R> fork(Computation<Chare, ? extends R> body);

    <R extends @Nullable Object> Pending<R> fork(int node, Computation<Chare, ? extends R> body);

    ArrayProxy array(int size, Body<? super Member> body);

    GroupProxy group(Body<? super Member> body);

    <R extends @Nullable Object> List<R> compute(int size, Computation<? super Member, ? extends R> body);

    void join(TempoProxy proxy);

    boolean join(TempoProxy proxy, Duration timeout);

    void watch(TempoProxy proxy, Tag<Ended> tag);

    void stop(TempoProxy proxy);

    ArrayProxy array(ArraySpec spec, Body<? super Member> body);

    <R extends @Nullable Object> List<R> compute(ArraySpec spec, Computation<? super Member, ? extends R> body);

    <A> int receiveInto(Match<A> match, A array);

    <R extends @Nullable Object> Pending<R> forkAnywhere(Computation<Chare, ? extends R> body);

    default <I> I actor(Class<I> type, Computation<Chare, ? extends I> factory) {
        throw null;
    }

    default <I> I actor(int node, Class<I> type, Computation<Chare, ? extends I> factory) {
        throw null;
    }

    default <I> Actors<I> actors(Class<I> type, ArraySpec spec, Computation<? super Member, ? extends I> factory) {
        throw null;
    }

    default <I> Actors<I> actorGroup(Class<I> type, Computation<? super Member, ? extends I> factory) {
        throw null;
    }

    void register(String name, ChareProxy chare);

    Optional<ChareProxy> find(String name, Duration wait);

    <T extends @Nullable Object> Scheduled sendAfter(Duration delay, ChareProxy to, Tag<T> tag, T value);

    <T extends @Nullable Object> Scheduled sendEvery(Duration period, ChareProxy to, Tag<T> tag, T value);

    Counters counters(int node);

    void declareWork(Duration duration);
}
