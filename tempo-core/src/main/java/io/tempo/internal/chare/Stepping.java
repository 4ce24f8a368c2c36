package io.tempo.internal.chare;

import static java.util.Objects.requireNonNull;

import io.tempo.ArraySpec;
import io.tempo.Steps;
import io.tempo.TempoException;
import io.tempo.internal.address.CollectionRef;
import io.tempo.internal.address.Id;
import io.tempo.internal.address.Placement;
import io.tempo.internal.address.Ref;
import io.tempo.internal.settings.Settings;
import io.tempo.internal.settings.StepSettings;
import io.tempo.spi.Wait;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The job's stepped arrays, as one node knows them. */
final class Stepping {
    final int maxNestingDepth;

    private final Node node;
    private final StepSettings settings;

    /** An ended array's station stays, to say how it ended. */
    private final Map<Id, Station> stations = new ConcurrentHashMap<>();

    // On node 0.
    private final Map<Id, Conductor> conductors = new ConcurrentHashMap<>();
    private final AtomicLong made = new AtomicLong();

    Stepping(Node node, Settings settings) {
        this.node = node;
        this.settings = settings.steps();
        this.maxNestingDepth = settings.maxNestingDepth();
    }

    Station station(Id id) {
        Station known = stations.get(id);
        return known != null ? known : stations.computeIfAbsent(id, unused -> new Station(node, id));
    }

    /** Returns them in the order that their arrays were made. */
    List<Station> stations() {
        return stations.keySet().stream()
                .sorted(Comparator.comparingLong(id -> -id.counter()))
                .map(this::station)
                .toList();
    }

    /** Blocks the main chare until the members are ready. {@code beforeStart} sees the address before any runs. */
    @SuppressWarnings("unchecked") // Each function of a recipe gets only the states that the others made.
    CollectionRef create(Cell main, ArraySpec spec, Steps<?, ?> steps, boolean hasResult, Consumer<Ref> beforeStart) {
        if (!(requireNonNull(steps, "steps") instanceof Recipe<?, ?> recipe)) {
            throw new IllegalArgumentException("Steps come from Steps.of, and cannot be a "
                    + steps.getClass().getName() + ".");
        }
        Placement placement = node.spawner.placementOf(spec);
        CollectionRef ref =
                CollectionRef.of(new Id(node.job, 0, -made.incrementAndGet(), Id.Kind.ARRAY, spec.name()), placement);
        Conductor conductor = new Conductor(
                node,
                settings,
                ref,
                new Station.Brief(
                        (Recipe<@Nullable Object, @Nullable Object>) recipe, hasResult, settings.everySteps()));
        beforeStart.accept(ref);
        conductors.put(ref.id(), conductor);
        conductor.start();
        Optional<TempoException> problem =
                main.await(conductor.readiness, Wait.in("array", () -> "for the start of " + ref));
        if (problem.isPresent()) {
            problem.get().fillInStackTrace();
            throw problem.get();
        }
        main.checkPeers();
        return ref;
    }

    /** Tells every node, this one last, that an array has ended. */
    void end(CollectionRef where, Outcome outcome) {
        conductors.remove(where.id());
        End end = new End(where, outcome);
        node.peers.tellOthers(node.peers.allNodes(), end);
        end.applyOn(node);
    }

    private record End(CollectionRef where, Outcome outcome) implements Notice {
        @Override
        public void applyOn(Node node) {
            node.stepping.station(where.id()).end(where, outcome);
        }
    }

    void stop(Id id) {
        node.peers.tell(0, new Stop(id));
    }

    private record Stop(Id id) implements Notice {
        @Override
        public void applyOn(Node node) {
            Optional.ofNullable(node.stepping.conductors.get(id)).ifPresent(Conductor::stop);
        }
    }

    boolean savesCheckpoints() {
        return settings.directory() != null;
    }

    /** Tells node 0 whether an array runs that can go on without a worker, or all have ended and the job is closing. */
    boolean canRecover() {
        return savesCheckpoints() && (!conductors.isEmpty() || (made.get() > 0 && node.shutdown.hasBegun()));
    }

    void onLoss() {
        conductors.values().forEach(Conductor::alert);
    }

    void release() {
        conductors.values().forEach(Conductor::release);
    }
}
