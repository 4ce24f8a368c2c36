package io.tempo.internal.keyed;

import static java.util.Objects.requireNonNull;

import io.tempo.PeerFailedException;
import io.tempo.TempoException;
import io.tempo.internal.address.Id;
import io.tempo.internal.address.Key;
import io.tempo.internal.address.KeyRanges;
import io.tempo.internal.base.NodeContext;
import io.tempo.internal.cluster.Membership;
import io.tempo.internal.element.Call;
import io.tempo.internal.element.ElementState;
import io.tempo.internal.element.LocalElement;
import io.tempo.internal.task.BackgroundTask;
import io.tempo.internal.task.ErrorText;
import io.tempo.internal.task.NodeTasks;
import io.tempo.internal.trace.job.Transfers;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Sends a node's guests to their homes, and takes in those that come. The array is held on all nodes meanwhile. */
final class ElementTransfer {
    /** How long a move waits for the calls that are computing. Their elements then stay until the next move. */
    private static final long MOST_WAIT_NANOS = 1_000_000_000;

    /** How long an element of a leaving node keeps its calls back for the next move, which may never come. */
    private static final long MOST_DEFERRAL_NANOS = 5_000_000_000L;

    private static final long POLL_NANOS = 200_000;
    private static final int BATCH_BYTES = 1 << 20;
    private static final int MOST_IN_A_BATCH = 1024;

    private final KeyedArrays arrays;
    private final KeyedServices services;
    private final NodeContext node;
    private final BooleanSupplier isHoldingMessages;

    /**
     * What some nodes have sent.
     *
     * @param obstacle why some element cannot be copied, or empty
     */
    record Report(Transfers transfers, String obstacle) {
        static final Report NONE = new Report(Transfers.NONE, "");

        long moved() {
            return transfers.count();
        }

        Report plus(Report other) {
            return new Report(transfers.plus(other.transfers), obstacle.isEmpty() ? other.obstacle : obstacle);
        }
    }

    /**
     * Elements on their way home.
     *
     * @param objects the encoded array of their objects
     */
    @SuppressWarnings("ArrayRecordComponent")
    private record Batch(List<Key> keys, byte[] objects, List<List<Call>> calls) {}

    ElementTransfer(KeyedArrays arrays, BooleanSupplier isHoldingMessages) {
        this.arrays = arrays;
        this.services = arrays.services;
        this.node = services.node();
        this.isHoldingMessages = isHoldingMessages;
    }

    /** Returns once each guest is at its home, or its home has a forward for it. */
    Report sendGuests(Id id, BackgroundTask task) throws IOException {
        KeyedArray array = arrays.find(id);
        if (array == null) {
            return Report.NONE;
        }
        KeyRanges ranges = array.ranges();
        KeyRanges.Range own = array.home();
        Predicate<LocalElement> isGuest = element -> !own.contains(element.position());
        long deadlineNanos = node.scheduler().nowNanos() + MOST_WAIT_NANOS;
        while (array.elements.isComputing(isGuest) && node.scheduler().nowNanos() < deadlineNanos) {
            task.pause(() -> "for the calls of " + id, node.scheduler().nowNanos() + POLL_NANOS);
        }
        if (services.membership().stateOf(node.index()) == Membership.State.LEAVING) {
            // Otherwise every move could find a busy element in another call, and the node would never be empty.
            array.elements.deferRunning(MOST_DEFERRAL_NANOS);
        }
        // No call begins, so an element that is not bound now stays so.
        Set<LocalElement> bound = new HashSet<>(array.elements.bound());
        boolean mustAllStay = isHoldingMessages.getAsBoolean();
        Map<Integer, List<LocalElement>> byHome = array.elements.select(isGuest).stream()
                .collect(Collectors.groupingBy(
                        guest -> ranges.homeOf(guest.position()), TreeMap::new, Collectors.toList()));
        Report report = Report.NONE;
        for (Map.Entry<Integer, List<LocalElement>> guests : byHome.entrySet()) {
            Departure departure = new Departure(array, guests.getKey(), task);
            departure.send(guests.getValue(), guest -> mustAllStay || bound.contains(guest));
            report = report.plus(departure.report);
        }
        // What an element has sent from here must arrive before anything that it sends from its new node.
        task.awaitDrain();
        return report;
    }

    /** The sending to one home. An element is dropped here only once that node has rebuilt it. */
    private final class Departure {
        private final KeyedArray array;
        private final NodeTasks.On<ElementTransfer> home;
        private final List<Key> staying = new ArrayList<>();
        private int batchSize = 1;
        Report report = Report.NONE;

        Departure(KeyedArray array, int home, BackgroundTask task) {
            this.array = array;
            this.home = services.tasks().on(new int[] {home}, ElementTransfer.class, task, () -> "for node " + home);
        }

        void send(List<LocalElement> guests, Predicate<LocalElement> mustStay) throws IOException {
            guests.stream().filter(mustStay).forEach(guest -> staying.add(guest.key()));
            List<LocalElement> leaving =
                    guests.stream().filter(mustStay.negate()).toList();
            for (int from = 0, to; from < leaving.size() && !array.isHalted(); from = to) {
                to = Math.min(leaving.size(), from + batchSize);
                sendBatch(leaving.subList(from, to));
            }
            Id id = array.id;
            int holder = node.index();
            for (int from = 0; from < staying.size(); from += MOST_IN_A_BATCH) {
                List<Key> keys = List.copyOf(staying.subList(from, Math.min(staying.size(), from + MOST_IN_A_BATCH)));
                home.run((there, task) ->
                        there.arrays.ifLive(id, share -> keys.forEach(key -> share.elements.addForward(key, holder))));
            }
        }

        private void sendBatch(List<LocalElement> guests) {
            try {
                Batch batch = encode(guests);
                Id id = array.id;
                home.run((there, task) -> there.receive(id, batch));
                guests.forEach(array.elements::drop);
                report = report.plus(new Report(describe(guests), ""));
                batchSize = Math.clamp(
                        (long) BATCH_BYTES * guests.size() / batch.objects.length,
                        1,
                        Math.min(8 * batchSize, MOST_IN_A_BATCH));
            } catch (PeerFailedException jobFailed) {
                throw jobFailed;
            } catch (TempoException | IOException e) {
                if (guests.size() > 1) {
                    // Each batch costs a round trip, so the culprits are found by halving.
                    sendBatch(guests.subList(0, guests.size() / 2));
                    sendBatch(guests.subList(guests.size() / 2, guests.size()));
                    return;
                }
                Key key = guests.getFirst().key();
                staying.add(key);
                array.elements.setFixed(guests.getFirst());
                report = report.plus(new Report(
                        Transfers.NONE,
                        key.addressIn(array.id) + " stays on node " + node.index() + ": " + ErrorText.describe(e)));
            }
        }

        /** Only a trace needs more than the count, so no other job sends more. */
        private Transfers describe(List<LocalElement> moved) {
            return node.settings().recording().traceFile() == null
                    ? new Transfers(moved.size(), List.of())
                    : Transfers.ofElements(
                            node.index(),
                            home.nodes[0],
                            moved.size(),
                            moved.stream()
                                    .map(element ->
                                            element.key().addressIn(array.id).toString()));
        }

        private Batch encode(List<LocalElement> guests) {
            List<ElementState> states =
                    guests.stream().map(array.elements::stateOf).toList();
            return new Batch(
                    states.stream().map(ElementState::key).toList(),
                    node.codec()
                            .encode(states.stream().map(ElementState::object).toArray()),
                    states.stream()
                            .map(state -> state.calls().stream()
                                    .map(call -> call.encode(node.codec()))
                                    .toList())
                            .toList());
        }
    }

    /** Adds all of the elements, or throws and adds none. */
    private void receive(Id id, Batch batch) {
        @Nullable Object[] objects = (Object[]) requireNonNull(node.codec().decode(batch.objects));
        arrays.ifLive(id, array -> {
            try {
                for (int at = 0; at < objects.length; at++) {
                    array.elements.put(new ElementState(batch.keys.get(at), objects[at], batch.calls.get(at)));
                }
            } catch (OutOfMemoryError e) {
                // Some of the elements are now on both nodes.
                array.onFailure(KeyedArray.addressOf(array.id), e);
            }
        });
    }
}
