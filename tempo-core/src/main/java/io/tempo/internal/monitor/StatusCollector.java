package io.tempo.internal.monitor;

import io.tempo.internal.address.LocalMembers;
import io.tempo.internal.base.NodeContext;
import io.tempo.internal.cluster.CombinedRequest;
import io.tempo.internal.diagnosis.StatusReport;
import io.tempo.internal.sync.Signal;
import io.tempo.internal.sync.UninterruptibleWaiter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Asks the nodes what their chares are doing, and merges the answers. */
public final class StatusCollector {
    private static final Duration TIMEOUT = Duration.ofSeconds(20);

    private final NodeContext node;
    private final MonitorServices services;

    /** Asks for a {@link StatusScan}. */
    private record Scan(@Nullable List<LocalMembers> chosen) implements CombinedRequest<List<StatusReport>> {
        @Override
        public List<StatusReport> answerOfLostNode() {
            return List.of();
        }

        @Override
        public List<StatusReport> combine(List<StatusReport> first, List<StatusReport> second) {
            return Stream.concat(first.stream(), second.stream()).toList();
        }
    }

    public StatusCollector(MonitorServices services, Pinning pinning) {
        this.node = services.node();
        this.services = services;
        services.rpc().onRequest(Scan.class, request -> {
            Signal<StatusReport> report = new Signal<>();
            node.scheduler()
                    .newBackgroundStrand(
                            "status scan",
                            () -> report.fire(new StatusScan()
                                    .scan(services.directory(), services.job().workloads(), pinning, request.chosen)))
                    .start();
            return report.map(List::of);
        });
    }

    /** Returns the text of {@link Tempo#status}, blocking until the nodes have answered. Any thread may call it. */
    public String status() {
        if (services.job().isClosing()) {
            return "The job is closed.";
        }
        StatusReport report = new UninterruptibleWaiter(node)
                .awaitThroughInterrupts(ofJob(), "for the job's status", node.deadlineAfter(TIMEOUT));
        return report == null ? "Not every node answered within " + TIMEOUT.toSeconds() + " s." : report.asStatus();
    }

    Signal<StatusReport> ofJob() {
        return services.rpc().askAll(new Scan(null)).map(StatusReport::merge);
    }

    /**
     * Describes only the given chares. It still asks all nodes, since the report must say which other members of their
     * collections have entered a collective call.
     */
    Signal<StatusReport> of(Map<Integer, List<LocalMembers>> charesByNode) {
        List<LocalMembers> collections = charesByNode.values().stream()
                .flatMap(List::stream)
                .map(LocalMembers::id)
                .filter(id -> id.kind().isCollection())
                .distinct()
                .map(id -> new LocalMembers(id, new int[0]))
                .toList();
        return Signal.all(Arrays.stream(services.membership().live())
                        .mapToObj(host -> {
                            List<LocalMembers> chosen = new ArrayList<>(charesByNode.getOrDefault(host, List.of()));
                            chosen.addAll(collections);
                            return services.rpc().ask(host, new Scan(chosen));
                        })
                        .toList())
                .map(byNode ->
                        StatusReport.merge(byNode.stream().flatMap(List::stream).toList()));
    }
}
