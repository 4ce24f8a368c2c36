package io.tempo.internal.chare;

import io.tempo.Scheduled;
import io.tempo.Tempo;
import io.tempo.internal.address.Id;
import io.tempo.internal.codec.value.NodeBound;
import io.tempo.spi.Scheduler;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** One message that a chare sends later, once or at a period. */
final class Timer implements Scheduled, NodeBound {
    private final LocalChare sender;
    private final long periodNanos;
    private final AtomicInteger count;
    final Signal<Boolean> over = new Signal<>();

    /** Null once it is over. Guarded by the sender, so that no send comes after the news of the sender's end. */
    private Router.@Nullable Prepared send;

    private boolean hasSkipped;

    private volatile Runnable forget = () -> {};

    /** How many of a node's timers will still send. */
    static final class Counts {
        final AtomicInteger once = new AtomicInteger();
        final AtomicInteger periodic = new AtomicInteger();
    }

    private Timer(LocalChare sender, long periodNanos, Router.Prepared send) {
        this.sender = sender;
        this.periodNanos = periodNanos;
        this.send = send;
        this.count = periodNanos > 0 ? sender.node.timers.periodic : sender.node.timers.once;
    }

    static Timer start(LocalChare sender, Duration delay, boolean isPeriodic, Router.Prepared send) {
        if (isPeriodic && !delay.isPositive()) {
            throw new IllegalArgumentException("A period must be above zero, but is " + delay + ".");
        }
        Timer timer = new Timer(sender, isPeriodic ? TimeUnit.NANOSECONDS.convert(delay) : 0, send);
        timer.count.incrementAndGet();
        Id owner = sender.set.owner;
        if (owner != null && !isPeriodic) {
            AtomicInteger ofArray = sender.node.stepping.participant(owner).timers;
            ofArray.incrementAndGet();
            timer.over.subscribe(ignored -> ofArray.decrementAndGet());
        }
        Signal<Outcome>.Subscription end = sender.scope().subscribe(outcome -> timer.cancel());
        timer.over.subscribe(ignored -> end.cancel());
        timer.fireAt(sender.node.deadlineAfter(delay));
        return timer;
    }

    private void fireAt(long dueNanos) {
        Scheduler scheduler = sender.node.scheduler;
        forget = scheduler.after(dueNanos - scheduler.nowNanos(), () -> {
            synchronized (sender) {
                if (send == null || sender.hasEnded()) {
                    return;
                }
                if (periodNanos == 0) {
                    send.send().run();
                    cancel();
                    return;
                }
                if (send.hasRoom().getAsBoolean()) {
                    send.send().run();
                } else {
                    warnOfSkip();
                }
            }
            long missed = Math.max(0, scheduler.nowNanos() - dueNanos) / periodNanos;
            fireAt(dueNanos + (missed + 1) * periodNanos);
        });
    }

    /** A timer has no caller to throw to, and its next tick says the same. */
    private void warnOfSkip() {
        if (!hasSkipped) {
            hasSkipped = true;
            LoggerFactory.getLogger(Tempo.class)
                    .warn(
                            "A periodic timer of {} skips its ticks while they would exceed tempo.limits.unread-bytes.",
                            sender.ref);
        }
    }

    @Override
    public boolean cancel() {
        synchronized (sender) {
            if (send == null) {
                return false;
            }
            send = null;
        }
        forget.run();
        count.decrementAndGet();
        over.fire(true);
        return true;
    }

    @Override
    public String copyAdvice() {
        return "A scheduled message can be cancelled only on its sender's node: ask the sender to do it.";
    }
}
