package io.tempo.internal.chare;

import io.tempo.Scheduled;
import io.tempo.Tag;
import io.tempo.internal.address.ChareRef;
import io.tempo.internal.codec.NodeBound;
import io.tempo.internal.diagnosis.Subject;
import io.tempo.internal.diagnosis.WaitReport;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** The messages that this node's timers will still send. A chare that waits for one of them is not stuck. */
final class ScheduledSends {
    private final Set<Entry> entries = ConcurrentHashMap.newKeySet();

    private final class Entry implements Scheduled, NodeBound {
        final Cell sender;
        final ChareRef target;
        final String tagName;
        final Timer timer;
        final Signal<Boolean> over = new Signal<>();

        Entry(Cell sender, ChareRef target, String tagName, Function<Signal<Boolean>, Timer> start) {
            this.sender = sender;
            this.target = target;
            this.tagName = tagName;
            this.timer = start.apply(over);
        }

        @Override
        public boolean cancel() {
            boolean wasOpen = timer.cancel();
            over.fire(true);
            return wasOpen;
        }

        @Override
        public String copyAdvice() {
            return timer.copyAdvice();
        }
    }

    /** Starts a timer. {@code send} delivers a message with this target and tag. */
    Scheduled start(Cell sender, ChareRef target, Tag<?> tag, Duration delay, boolean isPeriodic, Runnable send) {
        Entry entry = new Entry(
                sender,
                target,
                tag.name(),
                over -> Timer.start(sender, delay, isPeriodic, () -> {
                    send.run();
                    if (!isPeriodic) {
                        over.fire(true);
                    }
                }));
        entries.add(entry);
        Signal<Outcome>.Subscription end = sender.scope().subscribe(outcome -> entry.over.fire(true));
        entry.over.subscribe(ignored -> {
            end.cancel();
            entries.remove(entry);
        });
        return entry;
    }

    Set<WaitReport.ScheduledSend> from(Predicate<Cell> isChosen) {
        return entries.stream()
                .filter(entry -> isChosen.test(entry.sender))
                .map(entry -> new WaitReport.ScheduledSend(
                        Subject.of(entry.sender.ref), Subject.of(entry.target), entry.tagName))
                .collect(Collectors.toSet());
    }
}
