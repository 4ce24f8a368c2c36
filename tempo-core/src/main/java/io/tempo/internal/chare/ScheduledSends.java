package io.tempo.internal.chare;

import io.tempo.Scheduled;
import io.tempo.Tag;
import io.tempo.internal.address.ChareRef;
import io.tempo.internal.diagnosis.Subject;
import io.tempo.internal.diagnosis.WaitReport;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** The messages that this node's timers will still send. A chare that waits for one of them is not stuck. */
final class ScheduledSends {
    private record Entry(LocalChare sender, ChareRef target, String tagName, Timer timer) {}

    private final Set<Entry> entries = ConcurrentHashMap.newKeySet();

    /** Starts a timer. {@code send} delivers a message with this target and tag. */
    Scheduled start(
            LocalChare sender, ChareRef target, Tag<?> tag, Duration delay, boolean isPeriodic, Router.Prepared send) {
        Timer timer = Timer.start(sender, delay, isPeriodic, send);
        Entry entry = new Entry(sender, target, tag.name(), timer);
        entries.add(entry);
        timer.over.subscribe(ignored -> entries.remove(entry));
        return timer;
    }

    Set<WaitReport.ScheduledSend> from(Predicate<LocalChare> isChosen) {
        return entries.stream()
                .filter(entry -> isChosen.test(entry.sender))
                .map(entry -> new WaitReport.ScheduledSend(
                        Subject.of(entry.sender.ref), Subject.of(entry.target), entry.tagName))
                .collect(Collectors.toSet());
    }
}
