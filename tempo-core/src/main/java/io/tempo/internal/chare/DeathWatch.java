package io.tempo.internal.chare;

import io.tempo.Ended;
import io.tempo.Tag;
import io.tempo.TempoProxy;
import io.tempo.internal.address.ChareRef;
import io.tempo.internal.address.CollectionRef;
import io.tempo.internal.address.LocalMembers;
import io.tempo.internal.address.RankMap;
import io.tempo.internal.address.Ref;
import io.tempo.internal.base.NodeContext;
import io.tempo.internal.cluster.CombinedRequest;
import io.tempo.internal.cluster.Request;
import io.tempo.internal.cluster.Rpc;
import io.tempo.internal.job.Failure;
import io.tempo.internal.job.LostNodes;
import io.tempo.internal.job.Outcome;
import io.tempo.internal.mailbox.Envelope;
import io.tempo.internal.sync.DependentWait;
import io.tempo.internal.sync.Signal;
import io.tempo.spi.Scheduler;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Finds out when a chare or a collection has ended. A node learns of an end only if it has asked. The answer arrives
 * after all messages that the chare has sent to that node.
 */
public final class DeathWatch {
    private static final int MAX_TIMED_OUT = 1 << 16;

    private final NodeContext node;
    private final ChareServices services;
    private final Rpc rpc;
    private final Directory directory;
    private final LostNodes lostNodes;
    private final ArrayManager managed;

    /** The open requests to other nodes, so that all chares that wait for one end share one request. */
    private final Map<Ref, Signal<Outcome>> asked = new ConcurrentHashMap<>();

    /**
     * The requests of joins that timed out, for the next join to reuse. If each join asked again, a join with a timeout
     * shorter than a round trip would never get an answer.
     */
    private final Map<Ref, Signal<Outcome>> timedOut = new ConcurrentHashMap<>();

    private record EndOf(LocalMembers members) implements CombinedRequest<Outcome> {
        @Override
        public Outcome combine(Outcome first, Outcome second) {
            return first.and(second);
        }

        @Override
        public Outcome answerOfLostNode() {
            return Outcome.UNKNOWN;
        }
    }

    private record HasEnded(ChareRef chare) implements Request<Boolean> {
        @Override
        public Boolean answerOfLostNode() {
            return true;
        }
    }

    public DeathWatch(ChareServices services, Directory directory, LostNodes lostNodes, ArrayManager managed) {
        this.node = services.node();
        this.services = services;
        this.rpc = services.rpc();
        this.directory = directory;
        this.lostNodes = lostNodes;
        this.managed = managed;
        rpc.onRequest(EndOf.class, request -> endingForOthers(request.members));
        rpc.onRequest(
                HasEnded.class, request -> Signal.fired(ending(request.chare).hasFired()));
    }

    /** Fires when a chare, or every member of a collection, has ended. */
    public Signal<Outcome> ending(Ref ref) {
        if (managed.manages(ref.id())) {
            return managed.ending(ref.id());
        }
        if (ref instanceof ChareRef chare) {
            LocalMembers one = new LocalMembers(chare.id(), new int[] {chare.index()});
            if (chare.node() != node.index()) {
                return shared(chare.inContext(ChareRef.OWN_CONTEXT), () -> askForEnd(chare, one));
            }
            // A delayed signal stays subscribed until the chare ends, so make one only while messages may be held back.
            return managed.isHoldingMessages()
                    ? managed.behindHeldMessages(chare.id(), endingHere(one))
                    : endingHere(one);
        }
        CollectionRef collection = (CollectionRef) ref;
        return shared(ref, () -> collection.isSplit() ? askEachHost(collection) : askAllHosts(collection));
    }

    /** Fires when another node may be told that some chares of this node have ended. */
    public Signal<Outcome> endingForOthers(LocalMembers members) {
        return managed.behindHeldMessages(members.id(), endingHere(members));
    }

    /** Asks whether a chare has ended. The answer is true if a {@code join} of it has returned on any node by now. */
    public Signal<Boolean> hasEnded(ChareRef chare) {
        return managed.manages(chare.id())
                ? Signal.fired(ending(chare).hasFired())
                : rpc.ask(chare.node(), new HasEnded(chare));
    }

    /** Blocks until the end, and returns its outcome, or null at the deadline. */
    public @Nullable Outcome await(LocalChare joiner, Ref ref, long deadlineNanos) {
        Signal<Outcome> earlier = deadlineNanos == Scheduler.NO_DEADLINE ? null : timedOut.get(ref);
        Signal<Outcome> ending = earlier != null ? earlier : ending(ref);
        Outcome outcome = joiner.await(ending, new DependentWait.ForEnd("join", "end", ref), deadlineNanos);
        if (outcome == null && timedOut.size() < MAX_TIMED_OUT) {
            timedOut.put(ref, ending);
        } else if (outcome != null && timedOut.size() > MAX_TIMED_OUT / 2) {
            // An answer is kept for later joins only while there is room to spare.
            timedOut.remove(ref);
        }
        return outcome;
    }

    private Signal<Outcome> askAllHosts(CollectionRef whole) {
        Signal<Outcome> ending = new Signal<>();
        rpc.askAll(whole.rankMap().nodes(), new EndOf(new LocalMembers(whole.id(), null)))
                .subscribe(outcome -> {
                    if (outcome.equals(Outcome.UNKNOWN)) {
                        // The combined answer does not say which node is lost.
                        askEachHost(whole).subscribe(ending::fire);
                    } else {
                        ending.fire(outcome);
                    }
                });
        return ending;
    }

    private Signal<Outcome> askEachHost(CollectionRef collection) {
        RankMap ranks = collection.rankMap();
        return Signal.all(IntStream.range(0, ranks.ranks())
                        .mapToObj(rank -> askForEnd(collection.at(ranks.head(rank)), collection.localMembers(rank)))
                        .toList())
                .map(Outcome::ofAll);
    }

    /**
     * Asks the node of some members for their end. If that node is lost, the failure names the member {@code first}.
     */
    private Signal<Outcome> askForEnd(ChareRef first, LocalMembers members) {
        return rpc.ask(first.node(), new EndOf(members))
                .map(outcome -> outcome.equals(Outcome.UNKNOWN) ? lostNodes.outcomeOf(first) : outcome);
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
            ChareSet siblings = directory.find(ref.id());
            if (failure != null && siblings != null) {
                siblings.fail(failure);
            }
            ending.fire(outcome);
            asked.remove(ref);
        });
        return ending;
    }

    private Signal<Outcome> endingHere(LocalMembers members) {
        ChareSet found = directory.find(members.id());
        if (found != null) {
            return found.endingOf(members);
        }
        Signal<Outcome> ending = new Signal<>();
        Runnable reportAbsence = () -> ending.fire(
                directory.isCreationLost(members.id()) ? lostNodes.outcomeOfLostCreation(members) : Outcome.CLEAN);
        if (!directory.ifLive(members.id(), set -> set.endingOf(members).subscribe(ending::fire), reportAbsence)) {
            reportAbsence.run();
        }
        return ending;
    }

    /**
     * Has an {@link EndNotification} put into the watcher's mailbox, unless the watcher's {@link LocalChare#scope} ends
     * first.
     */
    public void watch(LocalChare watcher, long context, TempoProxy proxy, Tag<Ended> tag) {
        Ref watched = node.resolve(proxy);
        ChareRef source = watched instanceof CollectionRef collection ? collection.at(0) : (ChareRef) watched;
        // Each of the two subscriptions cancels the other, so that nothing stays behind on the chare that lives longer.
        AtomicReference<Signal<Outcome>.@Nullable Subscription> unwatch = new AtomicReference<>();
        Signal<Outcome> scope = watcher.scope();
        Signal<Outcome>.Subscription leaving =
                scope.subscribe(outcome -> Optional.ofNullable(unwatch.get()).ifPresent(watch -> watch.cancel()));
        Signal<Outcome>.Subscription watching = ending(watched).subscribe(outcome -> {
            Failure failure = outcome.failure();
            if (!services.job().hasFailed() && !scope.hasFired()) {
                if (failure != null) {
                    services.failures().markTold(failure);
                }
                watcher.mailbox.deliver(new Envelope(context, source, tag, new EndNotification(proxy, failure)));
            }
            // This comes last, since a chare that has neither a watch nor a message may be dropped.
            leaving.cancel();
        });
        unwatch.set(watching);
    }
}
