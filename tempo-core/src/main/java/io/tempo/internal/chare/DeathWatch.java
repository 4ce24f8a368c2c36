package io.tempo.internal.chare;

import io.tempo.Ended;
import io.tempo.Tag;
import io.tempo.internal.address.ChareRef;
import io.tempo.internal.address.CollectionRef;
import io.tempo.internal.address.LocalMembers;
import io.tempo.internal.address.RankMap;
import io.tempo.internal.address.Ref;
import io.tempo.internal.mailbox.Envelope;
import io.tempo.spi.Scheduler;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Finds out when a chare or a collection has ended, and stops one. A node hears of an end only if it has asked, and
 * the answer comes behind all that the chare sent there.
 */
final class DeathWatch {
    private static final int MOST_OUTSTANDING = 1 << 16;

    private final Node node;

    /** The open requests to other nodes, so that all who wait for one end share one. */
    private final Map<Ref, Signal<Outcome>> asked = new ConcurrentHashMap<>();

    /** The requests of joins that timed out. Asking afresh, a join shorter than a round trip would never get its answer. */
    private final Map<Ref, Signal<Outcome>> outstanding = new ConcurrentHashMap<>();

    DeathWatch(Node node) {
        this.node = node;
    }

    Signal<Outcome> of(Ref ref) {
        if (ref.id().isStepped()) {
            return node.stepping.participant(ref.id()).ending();
        }
        if (ref instanceof ChareRef chare) {
            EndOf request = new EndOf(new LocalMembers(chare.id(), new int[] {chare.index()}));
            return chare.node() == node.index
                    ? request.answerOn(node)
                    : shared(chare.inContext(ChareRef.OWN_CONTEXT), () -> askForEnd(chare, request));
        }
        CollectionRef collection = (CollectionRef) ref;
        return shared(
                ref,
                () -> askHosts(collection, (head, localMembers) -> askForEnd(head, new EndOf(localMembers)))
                        .map(Outcome::ofAll));
    }

    /** Tells whether a chare has ended, as surely as a {@code join} on any node that has returned by now. */
    Signal<Boolean> hasEnded(ChareRef chare) {
        return chare.id().isStepped()
                ? Signal.fired(of(chare).hasFired())
                : node.peers.ask(chare.node(), new HasEnded(chare));
    }

    private record HasEnded(ChareRef chare) implements Request<Boolean> {
        @Override
        public Signal<Boolean> answerOn(Node node) {
            return Signal.fired(node.ends.of(chare).hasFired());
        }

        @Override
        public Boolean answerOfLostNode() {
            return true;
        }
    }

    /** Returns null at the deadline. */
    @Nullable
    Outcome await(LocalChare joiner, Ref ref, long deadlineNanos) {
        Signal<Outcome> earlier = deadlineNanos == Scheduler.NO_DEADLINE ? null : outstanding.get(ref);
        Signal<Outcome> ending = earlier != null ? earlier : of(ref);
        Outcome outcome = joiner.await(ending, new DependentWait.ForEnd("join", "end", ref), deadlineNanos);
        if (outcome == null && outstanding.size() < MOST_OUTSTANDING) {
            outstanding.put(ref, ending);
        } else if (outcome != null && outstanding.size() > MOST_OUTSTANDING / 2) {
            // An answer stays for later joins only while there is room to spare.
            outstanding.remove(ref);
        }
        return outcome;
    }

    private Signal<Outcome> askForEnd(ChareRef chare, EndOf request) {
        return node.peers
                .ask(chare.node(), request)
                .map(outcome -> outcome.equals(Outcome.UNKNOWN) ? node.losses.outcomeOf(chare) : outcome);
    }

    /** {@code ask} gets each node's first member, and all of its members. */
    private static <A> Signal<List<A>> askHosts(
            CollectionRef collection, BiFunction<ChareRef, LocalMembers, Signal<A>> ask) {
        RankMap rankMap = collection.rankMap();
        return Signal.all(IntStream.range(0, rankMap.ranks())
                .mapToObj(rank -> ask.apply(collection.at(rankMap.head(rank)), collection.localMembers(rank)))
                .toList());
    }

    private Signal<Outcome> shared(Ref ref, Supplier<Signal<Outcome>> ask) {
        Signal<Outcome> known = asked.get(ref);
        if (known != null) {
            return known;
        }
        Signal<Outcome> ending = new Signal<>();
        known = asked.putIfAbsent(ref, ending);
        if (known != null) {
            return known;
        }
        ask.get().subscribe(outcome -> {
            Failure failure = outcome.collectionFailure();
            ChareSet siblings = node.directory.find(ref.id());
            if (failure != null && siblings != null) {
                siblings.fail(failure);
            }
            ending.fire(outcome);
            asked.remove(ref);
        });
        return ending;
    }

    private record EndOf(LocalMembers localMembers) implements Request<Outcome> {

        @Override
        public Signal<Outcome> answerOn(Node node) {
            ChareSet found = node.directory.find(localMembers.id());
            if (found != null) {
                return found.endingOf(localMembers);
            }
            Signal<Outcome> ending = new Signal<>();
            Runnable reportAbsence = () -> ending.fire(
                    node.directory.isCreationLost(localMembers.id())
                            ? node.losses.outcomeOfLostCreation(localMembers)
                            : Outcome.CLEAN);
            if (!node.directory.ifLive(
                    localMembers.id(), set -> set.endingOf(localMembers).subscribe(ending::fire), reportAbsence)) {
                reportAbsence.run();
            }
            return ending;
        }

        @Override
        public Outcome answerOfLostNode() {
            return Outcome.UNKNOWN;
        }
    }

    void watch(LocalChare watcher, long context, Ref watched, Tag<Ended> tag) {
        ChareRef source = watched instanceof CollectionRef collection ? collection.at(0) : (ChareRef) watched;
        // Whichever of the two lives longer must not keep the other.
        AtomicReference<Signal<Outcome>.@Nullable Subscription> unwatch = new AtomicReference<>();
        Signal<Outcome> scope = watcher.scope();
        Signal<Outcome>.Subscription leaving =
                scope.subscribe(outcome -> Optional.ofNullable(unwatch.get()).ifPresent(watch -> watch.cancel()));
        Signal<Outcome>.Subscription watching = of(watched).subscribe(outcome -> {
            leaving.cancel();
            Failure failure = outcome.failure();
            if (node.failures.isNodeLost() || scope.hasFired()) {
                return;
            }
            if (failure != null) {
                node.failures.markTold(failure);
            }
            watcher.mailbox.deliver(new Envelope(context, source, tag, new News(watched, failure)));
        });
        unwatch.set(watching);
    }

    /** An {@link Ended} in a mailbox, whose cause the receiver decodes. */
    record News(Ref watched, @Nullable Failure failure) {
        Ended open(Node node) {
            return new Ended(watched, failure == null ? null : failure.cause(node));
        }
    }

    void stop(Waiter caller, Ref ref) {
        if (ref.id().isStepped()) {
            node.stepping.stop(ref.id());
            return;
        }
        if (ref instanceof ChareRef chare) {
            node.peers.tell(chare.node(), new Stop(new LocalMembers(chare.id(), new int[] {chare.index()})));
            return;
        }
        CollectionRef collection = (CollectionRef) ref;
        try {
            // Warn all members first, or one could see a stopped sibling end, and fail because of it.
            caller.await(
                    askHosts(
                            collection,
                            (head, localMembers) -> node.peers.ask(head.node(), new PrepareToStop(localMembers))),
                    () -> "to stop " + ref);
        } finally {
            for (int rank = 0; rank < collection.rankMap().ranks(); rank++) {
                node.peers.tell(collection.rankMap().node(rank), new Stop(collection.localMembers(rank)));
            }
        }
    }

    /** Stops chares, but no hosted ones, so that none takes another's end for a failure. Just before, it runs a task. */
    void stopAll(Map<Integer, List<LocalMembers>> memberGroupsByNode, Runnable beforeStop) {
        List<Signal<Boolean>> warned = new ArrayList<>();
        List<Runnable> stops = new ArrayList<>();
        memberGroupsByNode.forEach((host, memberGroups) -> memberGroups.stream()
                .filter(localMembers -> !localMembers.id().kind().isHosted())
                .forEach(localMembers -> {
                    if (localMembers.id().isStepped()) {
                        stops.add(() -> node.stepping.stop(localMembers.id()));
                    } else {
                        stops.add(() -> node.peers.tell(host, new Stop(localMembers)));
                    }
                    warned.add(node.peers.ask(host, new PrepareToStop(localMembers)));
                }));
        Signal.all(warned).subscribe(all -> {
            beforeStop.run();
            stops.forEach(Runnable::run);
        });
    }

    private record PrepareToStop(LocalMembers localMembers) implements Request<Boolean> {
        @Override
        public Signal<Boolean> answerOn(Node node) {
            node.directory.ifLive(localMembers.id(), set -> set.prepareToStop(localMembers));
            return Signal.fired(true);
        }

        @Override
        public Boolean answerOfLostNode() {
            return true;
        }
    }

    private record Stop(LocalMembers localMembers) implements ControlMessage {
        @Override
        public void applyOn(Node node) {
            node.directory.ifLive(localMembers.id(), set -> set.stop(localMembers));
        }
    }
}
