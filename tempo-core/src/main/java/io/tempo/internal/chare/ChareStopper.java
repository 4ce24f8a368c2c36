package io.tempo.internal.chare;

import io.tempo.internal.address.ChareRef;
import io.tempo.internal.address.CollectionRef;
import io.tempo.internal.address.Id;
import io.tempo.internal.address.LocalMembers;
import io.tempo.internal.address.RankMap;
import io.tempo.internal.address.Ref;
import io.tempo.internal.cluster.ConfirmedRequest;
import io.tempo.internal.cluster.ControlMessage;
import io.tempo.internal.cluster.Rpc;
import io.tempo.internal.sync.Signal;
import io.tempo.internal.sync.Waiter;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * Stops chares on any node. Several chares are stopped in two phases: first all are told that a stop is coming, and
 * only then is any stopped. Otherwise one of them could see another end, and report that as a failure.
 */
public final class ChareStopper {
    private final Rpc rpc;
    private final ArrayManager managed;

    private record PrepareToStop(LocalMembers members) implements ConfirmedRequest {}

    private record Stop(LocalMembers members) implements ControlMessage {}

    private record Cancel(Id fork) implements ConfirmedRequest {}

    private record PrepareToStopAllButMain() implements ConfirmedRequest {}

    private record StopPrepared() implements ControlMessage {}

    public ChareStopper(Rpc rpc, Directory directory, ArrayManager managed) {
        this.rpc = rpc;
        this.managed = managed;
        rpc.onRequest(PrepareToStop.class, request -> {
            directory.ifLive(request.members.id(), set -> set.prepareToStop(request.members));
            return Signal.fired(true);
        });
        rpc.on(Stop.class, stop -> directory.ifLive(stop.members.id(), set -> set.stop(stop.members)));
        rpc.onRequest(Cancel.class, request -> {
            directory.ifLive(request.fork, set -> {
                set.stop();
                // The fork may have thrown just before. Its node says so before it falls idle, or awaitAll could throw
                // that.
                set.ending.subscribe(
                        outcome -> Optional.ofNullable(outcome.failure()).ifPresent(set.services.failures()::markTold));
            });
            return Signal.fired(true);
        });
        rpc.onRequest(PrepareToStopAllButMain.class, request -> {
            directory.sets().stream()
                    .filter(set -> set.id.kind() != Id.Kind.MAIN)
                    .forEach(set -> set.prepareToStop(new LocalMembers(set.id, null)));
            return Signal.fired(true);
        });
        rpc.on(
                StopPrepared.class,
                stop -> directory.sets().stream()
                        .filter(ChareSet::isAboutToStop)
                        .toList()
                        .forEach(ChareSet::stop));
    }

    /** Stops a chare or a collection. It blocks for the first phase, and does not wait for the end. */
    public void stop(Waiter caller, Ref ref) {
        if (managed.manages(ref.id())) {
            managed.stop(ref.id());
        } else if (ref instanceof ChareRef chare) {
            rpc.tell(chare.node(), new Stop(new LocalMembers(chare.id(), new int[] {chare.index()})));
        } else if (ref instanceof CollectionRef split && split.isSplit()) {
            stopSplit(caller, split);
        } else {
            stopWhole(caller, (CollectionRef) ref);
        }
    }

    /** Stops a fork whose end is no longer of interest. The signal fires once its node has done that. */
    public Signal<Boolean> cancel(ChareRef fork) {
        return rpc.ask(fork.node(), new Cancel(fork.id())).map(isConfirmed -> true);
    }

    private void stopWhole(Waiter caller, CollectionRef collection) {
        int[] hosts = collection.rankMap().nodes();
        LocalMembers all = new LocalMembers(collection.id(), null);
        try {
            caller.await(rpc.askAll(hosts, new PrepareToStop(all)), () -> "to stop " + collection);
        } finally {
            rpc.tellAll(hosts, new Stop(all));
        }
    }

    /** Each node gets the list of its own members. */
    private void stopSplit(Waiter caller, CollectionRef collection) {
        RankMap ranks = collection.rankMap();
        try {
            caller.await(
                    Signal.all(IntStream.range(0, ranks.ranks())
                            .mapToObj(
                                    rank -> rpc.ask(ranks.node(rank), new PrepareToStop(collection.localMembers(rank))))
                            .toList()),
                    () -> "to stop " + collection);
        } finally {
            for (int rank = 0; rank < ranks.ranks(); rank++) {
                rpc.tell(ranks.node(rank), new Stop(collection.localMembers(rank)));
            }
        }
    }

    /**
     * Stops some chares without blocking, and runs {@code beforeStop} between the two phases. It skips hosted chares.
     */
    public void stopAll(Map<Integer, List<LocalMembers>> charesByNode, Runnable beforeStop) {
        List<Signal<Boolean>> prepared = new ArrayList<>();
        List<Runnable> stops = new ArrayList<>();
        charesByNode.forEach((host, groups) -> groups.stream()
                .filter(members -> !members.id().kind().isHosted())
                .forEach(members -> {
                    if (managed.manages(members.id())) {
                        stops.add(() -> managed.stop(members.id()));
                    } else {
                        stops.add(() -> rpc.tell(host, new Stop(members)));
                    }
                    prepared.add(rpc.ask(host, new PrepareToStop(members)));
                }));
        Signal.all(prepared).subscribe(all -> {
            beforeStop.run();
            stops.forEach(Runnable::run);
        });
    }

    /** Begins to stop every chare but the main one. Call {@link #stopPrepared} once the returned signal has fired. */
    public Signal<Boolean> prepareToStopAllButMain() {
        return rpc.askAll(new PrepareToStopAllButMain());
    }

    public void stopPrepared(int[] nodes) {
        rpc.tellAll(nodes, new StopPrepared());
    }
}
