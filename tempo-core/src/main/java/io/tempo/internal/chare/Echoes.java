package io.tempo.internal.chare;

import io.tempo.internal.address.Id;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Keeps the chares of one node from hearing twice what a stepped array's members say again after a rollback. */
final class Echoes {
    /*
     * A step that is taken again makes the same sends, and a link keeps their order. So the latest send that this node
     * has heard from a member tells the old ones from the new, wherever the member has been since.
     */
    private final Map<Integer, Mark> latestByMember = new HashMap<>();

    /** The sends that a rollback has undone, until one of them comes back changed. */
    private final Map<List<Long>, Mark> undone = new HashMap<>();

    /** The place of a send among those that one member has made to chares outside its array, and its value's hash. */
    record Mark(int member, long step, long sendsBefore, int valueHash) {
        private List<Long> place() {
            return List.of((long) member, step, sendsBefore);
        }

        boolean isAfter(Mark other) {
            return step != other.step ? step > other.step : sendsBefore > other.sendsBefore;
        }
    }

    /** A packet from {@link Packets} for the chares of {@code target}. */
    @SuppressWarnings("ArrayRecordComponent")
    record Marked(Id array, Mark mark, int fromNode, Id target, byte[][] packet) implements Notice {
        @Override
        public void applyOn(Node node) {
            Station station = node.stepping.station(array);
            boolean isNew = station.echoes.isNew(mark);
            if (!isNew && station.echoes.hasChanged(mark)) {
                System.err.println(
                        "warning: step " + mark.step + " of member " + mark.member + " of " + array
                                + " sends another value out of the array than before the rollback. Its receiver keeps the first.");
            }
            station.gate.hear(mark, isNew);
            if (isNew) {
                Packets.dispatch(node, fromNode, packet, null);
                return;
            }
            // What the members created was made anew, and has heard nothing.
            node.directory.ifLive(target, branch -> {
                if (array.equals(branch.owner)) {
                    Packets.dispatch(node, fromNode, packet, null);
                }
            });
        }
    }

    synchronized void expect(List<Mark> undoneSends) {
        undone.clear();
        undoneSends.forEach(mark -> undone.put(mark.place(), mark));
    }

    private synchronized boolean hasChanged(Mark mark) {
        Mark first = undone.remove(mark.place());
        boolean hasChanged = first != null && first.valueHash != mark.valueHash;
        if (hasChanged) {
            undone.clear();
        }
        return hasChanged;
    }

    private synchronized boolean isNew(Mark mark) {
        Mark latest = latestByMember.get(mark.member);
        boolean isNew = latest == null || mark.isAfter(latest);
        if (isNew) {
            latestByMember.put(mark.member, mark);
        }
        return isNew;
    }
}
