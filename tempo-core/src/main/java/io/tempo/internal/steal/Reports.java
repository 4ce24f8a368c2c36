package io.tempo.internal.steal;

import static java.util.Objects.requireNonNull;

import io.tempo.internal.address.ChareRef;
import io.tempo.internal.base.NodeContext;
import io.tempo.internal.cluster.ControlMessage;
import io.tempo.internal.link.Oversized;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Tells the victims what has become of the forks that this node stole from them. A message costs about as much as a
 * short fork, so reports gather for up to a millisecond while this node has other forks to run.
 */
final class Reports {
    private static final long LONGEST_DELAY_NANOS = 1_000_000;
    private static final int MOST_REPORTS = 256;
    private static final int MOST_BYTES = 32 << 10;

    private final NodeContext node;
    private final StealServices services;

    // Guarded by this.
    private Map<Fork, Report> gathered = new LinkedHashMap<>();
    private long bytes;
    private boolean hasTimer;

    /**
     * The news of one fork: its end, or else the chare that it has begun as. The search for cycles of waits needs the
     * latter, and a short fork ends before it is sent.
     */
    record Report(
            long serial, @Nullable ChareRef begun, @Nullable ForkEnd end) {}

    record Batch(int thief, int victim, List<Report> reports) implements ControlMessage {
        @Override
        public Fallback fallback() {
            return new WithoutLongResults(reports.stream().map(this::shortened).toList());
        }

        private Report shortened(Report report) {
            int length = report.end == null ? 0 : report.end.encodedBytes();
            return length < MOST_BYTES
                    ? report
                    : new Report(report.serial, null, new ForkEnd.Dropped(new Oversized(thief, victim, length)));
        }
    }

    record WithoutLongResults(List<Report> reports) implements ControlMessage.Fallback {}

    Reports(StealServices services) {
        this.node = services.node();
        this.services = services;
    }

    void addBegin(Fork fork, ChareRef chare) {
        add(fork, new Report(requireNonNull(fork.source).serial(), chare, null), true);
    }

    void addEnd(Fork fork, ForkEnd end, boolean mayWait) {
        add(fork, new Report(requireNonNull(fork.source).serial(), null, end), mayWait);
    }

    private void add(Fork fork, Report report, boolean mayWait) {
        boolean isDue;
        synchronized (this) {
            if (gathered.isEmpty()) {
                // An unsent report may wake a chare, so the job is neither stuck nor quiet.
                services.chares().job().countBackgroundWork(true);
            }
            Report earlier = gathered.putIfAbsent(fork, report);
            if (earlier == null) {
                services.owned().countWaiting(fork.lineage, 1);
            } else if (report.end != null) {
                gathered.put(fork, report);
            }
            bytes += report.end == null ? 0 : report.end.encodedBytes();
            isDue = !mayWait || gathered.size() >= MOST_REPORTS || bytes >= MOST_BYTES;
            if (!isDue && !hasTimer) {
                hasTimer = true;
                node.scheduler().after(LONGEST_DELAY_NANOS, this::onTimer);
            }
        }
        if (isDue) {
            flush();
        }
    }

    private void onTimer() {
        synchronized (this) {
            hasTimer = false;
        }
        flush();
    }

    private void flush() {
        Map<Fork, Report> due;
        synchronized (this) {
            if (gathered.isEmpty()) {
                return;
            }
            due = gathered;
            gathered = new LinkedHashMap<>();
            bytes = 0;
        }
        // A chare's messages arrive before the news of its end. If that news goes home by way of a third node, it could
        // overtake those that the chare has sent there directly.
        if (due.entrySet().stream().anyMatch(entry -> entry.getValue().end != null && isRelayed(entry.getKey()))) {
            services.network().drained().subscribe(drained -> send(due));
        } else {
            send(due);
        }
    }

    private boolean isRelayed(Fork fork) {
        int home = fork.lineage.home();
        return home != requireNonNull(fork.source).victim() && home != node.index();
    }

    private void send(Map<Fork, Report> due) {
        Map<Integer, List<Report>> byVictim = new TreeMap<>();
        due.forEach((fork, report) -> byVictim.computeIfAbsent(
                        requireNonNull(fork.source).victim(), victim -> new ArrayList<>())
                .add(report));
        byVictim.forEach(
                (victim, reports) -> services.chares().rpc().tell(victim, new Batch(node.index(), victim, reports)));
        due.keySet().forEach(fork -> services.owned().countWaiting(fork.lineage, -1));
        services.chares().job().countBackgroundWork(false);
    }
}
