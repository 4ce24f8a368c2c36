package io.tempo.internal.messaging;

import io.tempo.Scheduled;
import io.tempo.internal.chare.LocalChare;
import io.tempo.internal.codec.value.NodeBound;
import io.tempo.internal.sync.Signal;
import io.tempo.spi.Scheduler;
import org.jspecify.annotations.Nullable;

/** One message that a chare sends later, once or at a period. */
final class Timer implements Scheduled, NodeBound {
    private final LocalChare sender;
    private final long periodNanos;

    /** Fires once the timer will send no more. */
    final Signal<Boolean> over = new Signal<>();

    /**
     * Null once the timer is over. The sender's lock guards it, so that no send comes after the news of the sender's
     * end.
     */
    private Router.@Nullable Prepared send;

    private boolean hasSkipped;

    private volatile Runnable unschedule = () -> {};

    /** {@code periodNanos} is zero for a message that is sent once. */
    Timer(LocalChare sender, long periodNanos, Router.Prepared send) {
        this.sender = sender;
        this.periodNanos = periodNanos;
        this.send = send;
    }

    void fireAt(long dueNanos) {
        Scheduler scheduler = sender.node.scheduler();
        unschedule = scheduler.after(dueNanos - scheduler.nowNanos(), () -> {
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

    /** A timer has no caller to throw to. Skipping loses little, as the next tick sends the same message. */
    private void warnOfSkip() {
        if (!hasSkipped) {
            hasSkipped = true;
            sender.node
                    .log()
                    .logWarning("A periodic timer of " + sender.ref
                            + " skips its ticks while they would exceed tempo.limits.unread-bytes.");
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
        unschedule.run();

        over.fire(true);
        return true;
    }

    @Override
    public String copyAdvice() {
        return "A scheduled message can be cancelled only on its sender's node: ask the sender to do it.";
    }
}
