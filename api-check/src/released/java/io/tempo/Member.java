package io.tempo;

import java.util.List;
import org.jspecify.annotations.Nullable;

public interface Member extends Chare {
    int index();

    int size();

    CollectionProxy collection();

    <T extends @Nullable Object> void send(int to, Tag<T> tag, T value);

    <T extends @Nullable Object> void transfer(int to, Tag<T> tag, T value);

    <T extends @Nullable Object> T receive(int from, Tag<T> tag);

    void barrier();

    <T extends @Nullable Object> T bcast(int root, @Nullable T value);

    <T extends @Nullable Object> @Nullable T reduce(int root, T value, Op<T> op);

    <T extends @Nullable Object> T allreduce(T value, Op<T> op);

    <T extends @Nullable Object> void reduceTo(ChareProxy to, Tag<T> tag, T value, Op<T> op);

    <A> void bcastInPlace(int root, A array);

    <A> void allreduceInPlace(A array, Op<A> op);

    <T extends @Nullable Object> T scan(T value, Op<T> op);

    <T extends @Nullable Object> T exscan(T value, T atFirst, Op<T> op);

    <T extends @Nullable Object> List<T> gather(int root, T value);

    <T extends @Nullable Object> List<T> allgather(T value);

    <T extends @Nullable Object> T scatter(int root, @Nullable List<? extends T> values);

    <T extends @Nullable Object> List<T> alltoall(List<? extends T> values);

    <T extends @Nullable Object> T reduceScatter(List<? extends T> values, Op<T> op);

    Member split(int color, int key);

    Pending<Void> barrierAsync();

    <T extends @Nullable Object> Pending<T> bcastAsync(int root, @Nullable T value);

    <T extends @Nullable Object> Pending<T> allreduceAsync(T value, Op<T> op);

    void moveTo(int node);
}
