package io.tempo.internal.monitor;

import static java.util.Objects.requireNonNull;

import io.tempo.DeadlockException;
import io.tempo.internal.address.Id;
import io.tempo.internal.base.NodeContext;
import io.tempo.internal.chare.ChareSet;
import io.tempo.internal.chare.ExternalWaiter;
import io.tempo.internal.chare.LocalChare;
import io.tempo.internal.cluster.ControlMessage;
import io.tempo.internal.diagnosis.Deadlock;
import io.tempo.internal.sync.Signal;
import io.tempo.spi.Wait;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;

/**
 * Acts, on node 0, on a cycle of waits among some of the chares.
 *
 * <ul>
 *   <li>Calls of entry methods on the cycle throw, which breaks it.
 *   <li>Otherwise the host threads that wait for it throw. If the main chare is one, the stuck chares are stopped.
 *   <li>Otherwise it is logged once, since the program may mean to stop those chares later.
 * </ul>
 */
final class DeadlockResolver {
    private static final int MAX_WARNINGS_AT_ONCE = 8;

    /**
     * How long a logged cycle must last before {@code awaitAll} throws. That call also waits for the chares that still
     * run, and one of them may be about to stop the chares of the cycle.
     */
    private static final long AWAIT_ALL_GRACE_NANOS = 3_000_000_000L;

    private final NodeContext node;
    private final MonitorServices services;
    private final StatusCollector status;
    private final Map<Long, Long> loggedAtNanos = new ConcurrentHashMap<>();

    DeadlockResolver(MonitorServices services, StatusCollector status) {
        this.node = services.node();
        this.services = services;
        this.status = status;
        services.rpc().on(FailCall.class, message -> services.replies().failByDeadlock(message.ticket, message.report));
        services.rpc().on(FailHostThread.class, this::onFailHostThread);
    }

    /** Returns the deadlocks that call for action, and forgets the logged ones that are no longer among {@code all}. */
    List<Deadlock> unresolved(List<Deadlock> all) {
        loggedAtNanos.keySet().retainAll(all.stream().map(Deadlock::fingerprint).collect(Collectors.toSet()));
        return all.stream()
                .filter(deadlock -> hasWaiterToFail(deadlock) || !loggedAtNanos.containsKey(deadlock.fingerprint()))
                .toList();
    }

    /**
     * Tells whether the main chare is in {@code awaitAll} while a logged cycle exists. The cycle must then be checked
     * again, even if no node has reported a change.
     */
    boolean isLoggedCycleAwaited() {
        return !loggedAtNanos.isEmpty() && isMainInAwaitAll();
    }

    private boolean isMainInAwaitAll() {
        Wait wait = requireNonNull(services.hostThreads().main()).strand().waiting();
        return wait != null && wait.operation().equals("awaitAll");
    }

    private boolean isAwaitedByAwaitAll(Deadlock deadlock) {
        Long sinceNanos = loggedAtNanos.get(deadlock.fingerprint());
        return sinceNanos != null
                && node.scheduler().nowNanos() - sinceNanos >= AWAIT_ALL_GRACE_NANOS
                && isMainInAwaitAll();
    }

    private boolean hasWaiterToFail(Deadlock deadlock) {
        return !deadlock.calls().isEmpty()
                || !deadlock.hostThreads().isEmpty()
                || !hostedWaiters(deadlock).isEmpty();
    }

    private List<Id> hostedWaiters(Deadlock deadlock) {
        List<Id> hosted = new ArrayList<>(deadlock.hostedChares());
        if (isAwaitedByAwaitAll(deadlock)) {
            hosted.add(requireNonNull(services.hostThreads().main()).ref.id());
        }
        return hosted;
    }

    /** Acts on the deadlocks, and returns a signal that fires once all have been dealt with. */
    Signal<Boolean> resolve(List<Deadlock> deadlocks) {
        List<Deadlock> chosen = new ArrayList<>();
        int warnings = 0;
        for (Deadlock deadlock : deadlocks) {
            if (hasWaiterToFail(deadlock)) {
                chosen.add(deadlock);
            } else if (loggedAtNanos.putIfAbsent(
                                    deadlock.fingerprint(), node.scheduler().nowNanos())
                            == null
                    && ++warnings <= MAX_WARNINGS_AT_ONCE) {
                chosen.add(deadlock);
            }
        }
        Signal<Boolean> done = new Signal<>();
        resolveNext(chosen.iterator(), done);
        return done;
    }

    /** Handles the deadlocks one at a time, since each report takes a thread on every node. */
    private void resolveNext(Iterator<Deadlock> remaining, Signal<Boolean> done) {
        if (!remaining.hasNext()) {
            done.fire(true);
            return;
        }
        Deadlock deadlock = remaining.next();
        status.of(deadlock.charesByNode()).subscribe(statusReport -> {
            act(deadlock, statusReport.asCycle());
            node.scheduler().after(0, () -> resolveNext(remaining, done));
        });
    }

    private void act(Deadlock deadlock, String report) {
        if (!deadlock.calls().isEmpty()) {
            deadlock.calls()
                    .forEach(call -> services.rpc().tell(call.callerNode(), new FailCall(call.ticket(), report)));
        } else if (hasWaiterToFail(deadlock)) {
            deadlock.hostThreads()
                    .forEach(thread -> services.rpc().tell(thread.node(), new FailHostThread(thread.serial(), report)));
            List<Id> hosted = hostedWaiters(deadlock);
            if (hosted.stream().anyMatch(id -> id.kind() == Id.Kind.MAIN)) {
                services.stopper().stopAll(deadlock.charesByNode(), () -> failHostedChares(hosted, report));
            } else {
                failHostedChares(hosted, report);
            }
        } else {
            node.log().logWarning(report);
        }
    }

    private void failHostedChares(List<Id> hosted, String report) {
        for (Id id : hosted) {
            ChareSet set = services.directory().find(id);
            LocalChare chare = set == null ? null : set.chareInSlot(0);
            if (chare != null && chare.currentWaiter().strand().parksIfStuck() >= 0) {
                requireNonNull(chare.driver).declareDeadlock(new DeadlockException(report));
                chare.currentWaiter().strand().wake();
            }
        }
    }

    private record FailCall(long ticket, String report) implements ControlMessage {}

    private record FailHostThread(long serial, String report) implements ControlMessage {}

    private void onFailHostThread(FailHostThread message) {
        ExternalWaiter thread = services.hostThreads().waiters().get(message.serial);
        if (thread != null) {
            thread.failByDeadlock(message.report);
        }
    }
}
