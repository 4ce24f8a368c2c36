package io.tempo.contract.generator;

import io.tempo.Chare;
import io.tempo.Keyed;
import io.tempo.KeyedSpec;
import io.tempo.Match;
import io.tempo.Phases;
import io.tempo.Tempo;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** A program of keyed arrays in phases that a seed describes. Its result depends on nothing but the seed. */
final class PhasedProgram implements Generated {
    private final int phases;
    private final boolean isResumable;
    private final boolean makesPeersFirst;
    private final boolean isLocated;
    private final List<PhaseFeature> features;

    record State(Keyed<Long, Peer> peers, Keyed<Long, Peer> tree, long value) {}

    PhasedProgram(long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        phases = random.nextInt(4, 10);
        isResumable = random.nextBoolean();
        makesPeersFirst = random.nextBoolean();
        isLocated = random.nextBoolean();
        features = Stream.of(PhaseFeature.values())
                .filter(feature -> random.nextInt(feature.oneIn) == 0)
                .toList();
    }

    @Override
    public boolean isResumable() {
        return isResumable;
    }

    private static Keyed<Long, Peer> make(Chare self, String name, boolean isLocated) {
        KeyedSpec<Long> spec = KeyedSpec.named(name);
        return self.keyed(Peer.class, isLocated ? spec.locatedBy(key -> key / 2) : spec, Peer.Simple::new);
    }

    @Override
    public Result run(Tempo tempo) {
        Keyed<Long, Peer> madeFirst = makesPeersFirst ? make(tempo, "peers", isLocated) : null;
        // The job can recover only once the nodes have said what they hold, which is just before the start.
        AtomicLong begunAtNanos = new AtomicLong();
        State last = tempo.compute(Phases.<State>of(
                phases,
                self -> {
                    begunAtNanos.set(self.now().toNanos());
                    return start(self, madeFirst);
                },
                this::advance));
        long finishedAtNanos = tempo.now().toNanos();
        List<Long> values = new ArrayList<>(List.of(last.value));
        for (Keyed<Long, Peer> array : List.of(last.peers, last.tree)) {
            array.gather(Peer::value).forEach((key, value) -> values.add(Turn.mix(key, value)));
        }
        int firstUnread = values.size();
        // A message that came twice is still unread.
        while (tempo.probe(Match.any())) {
            values.add((long) tempo.receiveMessage(Match.any()).tag().name().hashCode());
        }
        values.subList(firstUnread, values.size()).sort(null);
        return new Result(values, List.of(), List.of(), begunAtNanos.get(), finishedAtNanos);
    }

    private State start(Tempo self, Keyed<Long, Peer> madeFirst) {
        Keyed<Long, Peer> peers = madeFirst != null ? madeFirst : make(self, "peers", isLocated);
        LongStream.range(0, Peer.Simple.KEYS).forEach(key -> peers.at(key).append(key));
        return new State(peers, make(self, "tree", !isLocated), 1);
    }

    private State advance(Tempo self, State state, long phase) throws Exception {
        long value = state.value;
        for (PhaseFeature feature : features) {
            value = feature.run(self, state, value, phase);
        }
        return new State(state.peers, state.tree, value);
    }

    @Override
    public String toString() {
        return phases + " phases with " + features + (makesPeersFirst ? ", peers made first" : "")
                + (isLocated ? ", located" : "");
    }
}
