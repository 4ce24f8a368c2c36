package io.tempo.internal.messaging;

import io.tempo.Scheduled;
import io.tempo.Tag;
import io.tempo.internal.address.ChareRef;
import io.tempo.internal.chare.LocalChare;
import io.tempo.internal.diagnosis.Subject;
import io.tempo.internal.diagnosis.WaitReport;
import io.tempo.internal.job.Outcome;
import io.tempo.internal.sync.Signal;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Starts this node's timers, and tracks those that will still send. Deadlock detection needs that, since a chare that
 * waits for a timer's message is not deadlocked.
 */
public final class Timers {
    private final Set<Entry> oneOff = ConcurrentHashMap.newKeySet();
    private final Set<Entry> periodic = ConcurrentHashMap.newKeySet();

    private final AtomicInteger outsideEvents = new AtomicInteger();
    private final FlowControl flowControl;

    private record Entry(LocalChare sender, ChareRef target, String tagName, Timer timer) {}

    public Timers(FlowControl flowControl) {
        this.flowControl = flowControl;
    }

    /** Starts a timer that ends with the sender's {@link LocalChare#scope}. {@code send} has this target and tag. */
    public Scheduled start(
            LocalChare sender, ChareRef target, Tag<?> tag, Duration delay, boolean isPeriodic, Router.Prepared send) {
        if (isPeriodic && !delay.isPositive()) {
            throw new IllegalArgumentException("A period must be above zero, but is " + delay + ".");
        }
        flowControl.reserve(sender, send.bytes());
        Timer timer = new Timer(sender, isPeriodic ? TimeUnit.NANOSECONDS.convert(delay) : 0, send);
        Entry entry = new Entry(sender, target, tag.name(), timer);
        int bytes = send.bytes();
        Set<Entry> open = isPeriodic ? periodic : oneOff;
        open.add(entry);
        Signal<Outcome>.Subscription end = sender.scope().subscribe(outcome -> timer.cancel());
        timer.over.subscribe(ignored -> {
            open.remove(entry);
            flowControl.release(bytes);
            end.cancel();
        });
        timer.fireAt(sender.node.deadlineAfter(delay));
        return timer;
    }

    public boolean hasOneOff() {
        return !oneOff.isEmpty();
    }

    /** Tells whether a periodic timer runs, or an outside event is expected. Both rule out a deadlock, but not a quiescence. */
    public boolean hasPeriodic() {
        return !periodic.isEmpty() || outsideEvents.get() > 0;
    }

    /** Notes that a chare may be woken at any time by something outside the job, until the returned action is run. */
    public Runnable expectOutsideEvent() {
        outsideEvents.incrementAndGet();
        return outsideEvents::decrementAndGet;
    }

    public boolean hasOneOffFrom(Predicate<LocalChare> isChosen) {
        return oneOff.stream().anyMatch(entry -> isChosen.test(entry.sender));
    }

    /** Describes the messages that the timers of some chares will still send. */
    public Set<WaitReport.ScheduledSend> sendsFrom(Predicate<LocalChare> isChosen) {
        return Stream.concat(oneOff.stream(), periodic.stream())
                .filter(entry -> isChosen.test(entry.sender))
                .map(entry -> new WaitReport.ScheduledSend(
                        Subject.of(entry.sender.ref), Subject.of(entry.target), entry.tagName))
                .collect(Collectors.toSet());
    }
}
