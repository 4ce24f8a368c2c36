package io.tempo.internal.monitor;

import io.tempo.DeadlockException;
import io.tempo.internal.base.UserLog;
import io.tempo.internal.chare.Directory;
import io.tempo.internal.chare.LocalChare;
import io.tempo.internal.diagnosis.Carriers;
import io.tempo.internal.diagnosis.StatusReport;
import io.tempo.internal.team.Rendezvous;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Finds the chares that keep their carrier threads while they wait in Tempo. The JVM pins a virtual thread to its
 * carrier in a class initialiser, under a native frame, and before JDK 24 in {@code synchronized} code.
 */
public final class Pinning {
    private final Directory directory;
    private final UserLog log;

    // Only the periodic scan writes these.
    private List<Pin> lastPins = List.of();
    private boolean hasWarned;

    /** The pinned chares, if they have held every carrier for two scans in a row. Otherwise it is empty. */
    private volatile List<Pin> blockingPins = List.of();

    private record Pin(LocalChare chare, int parks) {
        boolean holds() {
            return chare.strand().parksIfStuck() == parks;
        }
    }

    public Pinning(Directory directory, UserLog log) {
        this.log = log;
        this.directory = directory;
    }

    /**
     * Checks for pinned chares, and warns of them or fails them if they stay pinned. {@code isPossible} says that some
     * chares wait while others are ready to run.
     */
    void look(boolean isPossible) {
        List<String> mounted = isPossible ? Carriers.mountedThreads() : List.of();
        List<Pin> pins = mounted.size() >= Carriers.count() ? pinsAmong(Set.copyOf(mounted)) : List.of();
        boolean isLasting = !pins.isEmpty() && pins.equals(lastPins);
        lastPins = pins;
        if (isLasting && !hasWarned) {
            hasWarned = true;
            log.logWarning(describe(pins));
        }
        if (isLasting && pins.equals(blockingPins) && pins.stream().allMatch(Pinning::waitsForStarvedMember)) {
            // If the whole job were stuck, the DeadlockDetector would have reported it by now. So fail only the pinned
            // chares.
            DeadlockException deadlock = new DeadlockException("Deadlock: " + describe(pins));
            pins.forEach(pin -> pin.chare.set.failHere(pin.chare.ref, deadlock));
        }
        blockingPins = isLasting && pins.size() == mounted.size() ? pins : List.of();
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
                && !rendezvous.absentMembers().isEmpty();
    }

    /** Tells whether no chare of this node can run before a pinned one is woken. */
    boolean holdsEveryCarrier() {
        List<Pin> pins = blockingPins;
        return !pins.isEmpty() && pins.stream().allMatch(Pin::holds);
    }

    /** Returns a sentence for a report if {@link #holdsEveryCarrier}. */
    Optional<String> explanation() {
        List<Pin> pins = blockingPins;
        return pins.isEmpty() || !holdsEveryCarrier() ? Optional.empty() : Optional.of(describe(pins));
    }

    private static String describe(List<Pin> pins) {
        LocalChare first = pins.getFirst().chare;
        return "Pinning keeps chares on node " + first.node.index() + " from running. Of its " + Carriers.count()
                + " carrier threads, chares that wait in Tempo have pinned " + pins.size() + ", such as " + first.ref
                + " at " + StatusReport.placeIn(first.strand().stack())
                + ". To avoid pinning, do not wait in a class initialiser, under a native call or, before JDK 24, in"
                + " synchronized code: use a ReentrantLock there.";
    }
}
