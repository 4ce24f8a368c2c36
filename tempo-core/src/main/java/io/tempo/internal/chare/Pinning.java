package io.tempo.internal.chare;

import io.tempo.DeadlockException;
import io.tempo.Tempo;
import io.tempo.internal.diagnosis.Carriers;
import io.tempo.internal.diagnosis.StatusReport;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.slf4j.LoggerFactory;

/**
 * Finds the chares that keep their carrier threads while they wait in Tempo. The JVM pins a virtual thread so in a class
 * initialiser, under a native frame, and before JDK 24 in {@code synchronized} code.
 */
final class Pinning {
    private final Directory directory;

    // Only the periodic look writes these.
    private List<Pin> lastPins = List.of();
    private boolean hasWarned;

    /** The pinned chares, if they have held every carrier for two looks, and else empty. */
    private volatile List<Pin> blockade = List.of();

    private record Pin(LocalChare chare, int parks) {
        boolean holds() {
            return chare.strand().parksIfStuck() == parks;
        }
    }

    Pinning(Directory directory) {
        this.directory = directory;
    }

    /** {@code isPossible} says that some chares wait while others are ready to run. */
    void look(boolean isPossible) {
        List<String> mounted = isPossible ? Carriers.mountedThreads() : List.of();
        List<Pin> pins = mounted.size() >= Carriers.count() ? pinsAmong(Set.copyOf(mounted)) : List.of();
        boolean isLasting = !pins.isEmpty() && pins.equals(lastPins);
        lastPins = pins;
        if (isLasting && !hasWarned) {
            hasWarned = true;
            LoggerFactory.getLogger(Tempo.class).warn("{}", describe(pins));
        }
        if (isLasting && pins.equals(blockade) && pins.stream().allMatch(Pinning::waitsForStarvedMember)) {
            // The job has had a period in which to fall still, so something else in it goes on.
            DeadlockException deadlock = new DeadlockException("Deadlock: " + describe(pins));
            pins.forEach(pin -> pin.chare.set.failHere(pin.chare.ref, deadlock));
        }
        blockade = isLasting && pins.size() == mounted.size() ? pins : List.of();
    }

    private List<Pin> pinsAmong(Set<String> threadNames) {
        List<Pin> pins = new ArrayList<>();
        directory.forEach(set -> {
            String prefix = set.id.toString();
            if (!set.id.kind().isHosted() && threadNames.stream().anyMatch(name -> name.startsWith(prefix))) {
                set.forEachLive(chare -> {
                    int parks = chare.strand().parksIfStuck();
                    if (parks >= 0
                            && threadNames.contains(chare.threadName())
                            && Carriers.isPinned(chare.strand().stack())) {
                        pins.add(new Pin(chare, parks));
                    }
                });
            }
        });
        return pins;
    }

    private static boolean waitsForStarvedMember(Pin pin) {
        return pin.chare.strand().waiting() instanceof Rendezvous rendezvous
                && !WaitScan.absentFrom(rendezvous).isEmpty();
    }

    /** Tells whether no chare of this node can run before a pinned one is woken. */
    boolean holdsEveryCarrier() {
        List<Pin> pins = blockade;
        return !pins.isEmpty() && pins.stream().allMatch(Pin::holds);
    }

    /** Returns a sentence for a report if {@link #holdsEveryCarrier}. */
    Optional<String> explanation() {
        List<Pin> pins = blockade;
        return pins.isEmpty() || !holdsEveryCarrier() ? Optional.empty() : Optional.of(describe(pins));
    }

    private static String describe(List<Pin> pins) {
        LocalChare first = pins.getFirst().chare;
        return "Pinning keeps chares on node " + first.node.index + " from running. Of its " + Carriers.count()
                + " carrier threads, chares that wait in Tempo have pinned " + pins.size() + ", such as " + first.ref
                + " at " + StatusReport.placeIn(first.strand().stack())
                + ". To avoid pinning, do not wait in a class initialiser, under a native call or, before JDK 24, in"
                + " synchronized code: use a ReentrantLock there.";
    }
}
