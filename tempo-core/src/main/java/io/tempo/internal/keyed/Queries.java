package io.tempo.internal.keyed;

import static java.util.Objects.requireNonNull;

import io.tempo.Actors;
import io.tempo.DeadlockException;
import io.tempo.Op;
import io.tempo.internal.actor.Caller;
import io.tempo.internal.actor.EntryCall;
import io.tempo.internal.actor.NodeRegistry;
import io.tempo.internal.address.ChareRef;
import io.tempo.internal.address.Id;
import io.tempo.internal.address.Key;
import io.tempo.internal.address.KeyRanges;
import io.tempo.internal.base.NodeContext;
import io.tempo.internal.chare.PendingResult;
import io.tempo.internal.chare.StackTraces;
import io.tempo.internal.cluster.CombinedRequest;
import io.tempo.internal.cluster.Rpc;
import io.tempo.internal.codec.KeyCodec;
import io.tempo.internal.element.Call;
import io.tempo.internal.element.LocalElements;
import io.tempo.internal.element.Runner;
import io.tempo.internal.job.FailureRegistry;
import io.tempo.internal.job.JobState;
import io.tempo.internal.job.Outcome;
import io.tempo.internal.job.TerminationDetector;
import io.tempo.internal.sync.Signal;
import io.tempo.spi.Wait;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Does {@code size}, {@code gather} and {@code reduce}. Each home collects its elements' results, and answers for all. */
final class Queries {
    private final KeyedArrays arrays;
    private final Senders senders;
    private final NodeContext node;
    private final Rpc rpc;
    private final AtomicLong tickets = new AtomicLong();
    private final Map<Long, Collector> collectors = new ConcurrentHashMap<>();

    @SuppressWarnings("ArrayRecordComponent")
    private record Result(Key key, byte[] value) {}

    /**
     * What the elements of some nodes have answered.
     *
     * @param results in the order of their keys
     * @param failure what the call has thrown in some element, or the operator on some node
     * @param isHalted whether some node could not answer, because the array is ending
     */
    @SuppressWarnings("ArrayRecordComponent")
    private record Answer(long count, List<Result> results, byte @Nullable [] failure, boolean isHalted) {
        static final Answer HALTED = new Answer(0, List.of(), null, true);

        static Answer failed(byte @Nullable [] failure) {
            return new Answer(0, List.of(), failure, false);
        }
    }

    /**
     * Asks a home for its answer.
     *
     * @param call null to count the elements
     * @param op null unless the results are to be combined
     * @param asker as in {@link Call.Query}
     * @param storedKeys the elements that must answer even if they are not in memory
     */
    @SuppressWarnings("ArrayRecordComponent")
    private record Ask(
            Id array,
            byte @Nullable [] call,
            byte @Nullable [] op,
            int sender,
            @Nullable Key asker,
            List<Key> storedKeys,
            int senderNode)
            implements CombinedRequest<Answer> {
        @Override
        public Answer answerOfLostNode() {
            return Answer.HALTED;
        }

        @Override
        public Answer combine(Answer first, Answer second) {
            return new Answer(
                    first.count + second.count,
                    Stream.concat(first.results.stream(), second.results.stream())
                            .toList(),
                    first.failure != null ? first.failure : second.failure,
                    first.isHalted || second.isHalted);
        }
    }

    /** Takes the results of one home's elements. They can come before it is known how many there will be. */
    private static final class Collector {
        final Signal<Answer> done = new Signal<>();
        private final boolean keepsResults;
        private final List<Result> results = new ArrayList<>();
        private long count;
        private long missing;
        private boolean knowsHowMany;

        Collector(boolean keepsResults) {
            this.keepsResults = keepsResults;
        }

        void expect(LocalElements.Count expected) {
            synchronized (this) {
                count += expected.known();
                knowsHowMany = true;
                missing += expected.probed();
                if (missing > 0) {
                    return;
                }
            }
            done.fire(new Answer(count, results, null, false));
        }

        void add(KeyedMessages.QueryResult result) {
            if (result.isFailure()) {
                done.fire(Answer.failed(result.value()));
                return;
            }
            synchronized (this) {
                count += result.value() == null ? 0 : 1;
                if (keepsResults && result.value() != null) {
                    results.add(new Result(result.key(), result.value()));
                }
                if (--missing > 0 || !knowsHowMany) {
                    return;
                }
            }
            done.fire(new Answer(count, results, null, false));
        }
    }

    Queries(KeyedArrays arrays, Senders senders) {
        this.arrays = arrays;
        this.senders = senders;
        this.node = arrays.services.node();
        this.rpc = arrays.services.rpc();
        rpc.onRequest(Ask.class, this::onAsk);
        rpc.on(KeyedMessages.QueryResult.class, result -> {
            Collector collector = collectors.get(result.ticket());
            if (collector != null) {
                collector.add(result);
            }
        });
    }

    long size(ChareRef array) {
        long inMemory = ask(array, "size", null, null).count;
        KeyedArray share = arrays.find(array.id());
        return share == null || share.store == null ? inMemory : StoredKeys.count(share, share.store);
    }

    /** Returns the keys that the store has after the caller's earlier calls, or none if the array is not stored. */
    List<Key> storedKeys(ChareRef array) {
        KeyedArray share = arrays.find(array.id());
        if (share == null || share.store == null || share.isHalted()) {
            return List.of();
        }
        // An element that those calls make could otherwise be stored after the list is read, and then leave memory at
        // once.
        ask(array, "earlier calls", null, null);
        return StoredKeys.list(share, share.store, node.classLoader());
    }

    Map<Object, @Nullable Object> gather(ChareRef array, Actors.Call<?, ?> call) {
        Map<Object, @Nullable Object> byKey = new LinkedHashMap<>();
        for (OrderedFold.Operand result : decode(ask(array, "gather", call, null).results)) {
            byKey.put(KeyCodec.decode(result.key().bytes(), node.classLoader()), result.value());
        }
        return byKey;
    }

    @SuppressWarnings("unchecked") // The operator takes the call's results.
    @Nullable
    Object reduce(ChareRef array, Actors.Call<?, ?> call, @Nullable Object ifEmpty, Op<?> op) {
        List<Result> results = ask(array, "reduce", call, op).results;
        return results.isEmpty() ? ifEmpty : OrderedFold.all(decode(results), (Op<@Nullable Object>) op);
    }

    private List<OrderedFold.Operand> decode(List<Result> results) {
        return results.stream()
                .sorted(Comparator.comparing(Result::key))
                .map(result -> new OrderedFold.Operand(result.key, node.codec().decode(result.value)))
                .toList();
    }

    private Answer ask(ChareRef address, String operation, Actors.@Nullable Call<?, ?> call, @Nullable Op<?> op) {
        int sender = senders.enter(address);
        Runner runner = senders.runner();
        Key asker = runner != null && runner.array().equals(address.id()) ? runner.key() : null;
        if (call != null && asker != null) {
            throw new DeadlockException("Deadlock: " + asker.addressIn(address.id()) + " would wait for a " + operation
                    + " of " + address + ", but it must answer that itself, and an element runs one call at a time.");
        }
        byte[] code = call == null ? null : node.codec().encode(call);
        if (code != null) {
            arrays.services
                    .chares()
                    .totals()
                    .countCode(code.length, arrays.services.membership().up().length - 1);
        }
        Ask request = new Ask(
                address.id(),
                code,
                op == null ? null : node.codec().encode(op),
                sender,
                asker,
                call == null ? List.of() : storedKeys(address),
                node.index());
        KeyedArray array = arrays.find(address.id());
        if (array != null && call != null) {
            senders.announceIfRepeatable(array);
        }
        Signal<Outcome> callsEnd = new Signal<>();
        Signal<Answer> settled = new Signal<>();
        callsEnd.subscribe(outcome -> settled.fire(Answer.HALTED));
        Consumer<Signal<Outcome>> endAt = cause -> {
            Signal<Outcome>.Subscription end = cause.subscribe(callsEnd::fire);
            settled.subscribe(answer -> end.cancel());
        };
        endAt.accept(arrays.callsEnd(address.id(), array));
        if (array != null && !array.isHalted()) {
            array.gate.pass(() -> {
                endAt.accept(array.nextLoss);
                // If a node has halted or is lost, the reason comes with one of those two signals.
                rpc.askAll(array.ranges().nodes(), request).subscribe(answer -> {
                    if (!answer.isHalted || answer.failure != null) {
                        settled.fire(answer);
                    }
                });
            });
        }
        Wait wait = () -> "for the " + operation + " of " + address;
        Answer answer = NodeRegistry.asChare(
                        address,
                        (runtime, caller) -> new PendingResult<Answer, Answer>(caller, settled, wait, same -> same))
                .await();
        return check(answer, address, wait, callsEnd);
    }

    private Answer check(Answer answer, ChareRef address, Wait wait, Signal<Outcome> callsEnd) {
        FailureRegistry failures = arrays.services.chares().failures();
        failures.throwIfJobFailed(true);
        if (answer.failure != null) {
            Throwable thrown = node.controlCodec().decodeFailure(answer.failure);
            StackTraces.appendCaller(thrown);
            throw EntryCall.rethrow(thrown);
        }
        if (answer.isHalted) {
            throw failures.peerEnded("The caller waits " + wait.describe(), address, requireNonNull(callsEnd.value()));
        }
        return answer;
    }

    private Signal<Answer> onAsk(Ask ask) {
        KeyedArray array = arrays.find(ask.array);
        if (array == null) {
            return Signal.fired(Answer.HALTED);
        }
        long ticket = tickets.incrementAndGet();
        Collector collector = new Collector(ask.call != null);
        collectors.put(ticket, collector);
        // The elements may move before they answer, and this node must not leave the job meanwhile.
        TerminationDetector termination = arrays.services.chares().termination();
        termination.countStart();
        Signal<Outcome>.Subscription loss = array.nextLoss.subscribe(outcome -> collector.done.fire(Answer.HALTED));
        Signal<Boolean>.Subscription halt = array.halted.subscribe(halted -> collector.done.fire(Answer.HALTED));
        Call.Query query = new Call.Query(
                new Caller(node.index(), ticket),
                ask.call == null ? null : new Call.SharedCode(ask.call),
                ask.sender,
                ask.asker);
        KeyRanges.Range range = array.home();
        collector.expect(
                ask.call == null
                        ? array.elements.count(query)
                        : new LocalElements.Count(0, array.elements.postToAll(query, ask.storedKeys, ask.senderNode)));
        Signal<Answer> answer = new Signal<>();
        collector.done.subscribe(collected -> {
            collectors.remove(ticket);
            halt.cancel();
            loss.cancel();
            // A lane that has just halted looks empty.
            if (array.elements.isHalted() && collected.failure == null) {
                answer.fire(Answer.HALTED);
            } else if (ask.op == null || collected.results.size() < 2) {
                answer.fire(collected);
            } else {
                combineLater(collected.results, range, ask.op, answer);
            }
            termination.countEnd();
        });
        return answer;
    }

    /** The operator is the program's code, so it gets a strand of its own. */
    private void combineLater(List<Result> results, KeyRanges.Range range, byte[] op, Signal<Answer> answer) {
        JobState job = arrays.services.chares().job();
        job.countBackgroundWork(true);
        node.scheduler()
                .newStrand("reduce@node" + node.index(), () -> {
                    Thread.currentThread().setContextClassLoader(node.classLoader());
                    try {
                        answer.fire(combine(results, range, op));
                    } finally {
                        job.countBackgroundWork(false);
                    }
                })
                .start();
    }

    @SuppressWarnings("unchecked") // The operator takes the call's results.
    private Answer combine(List<Result> results, KeyRanges.Range range, byte[] encodedOp) {
        try {
            Op<@Nullable Object> op =
                    (Op<@Nullable Object>) requireNonNull(node.codec().decode(encodedOp));
            List<Result> subtrees = OrderedFold.within(range, decode(results), op).stream()
                    .map(subtree -> new Result(subtree.key(), node.codec().encode(subtree.value())))
                    .toList();
            return new Answer(results.size(), subtrees, null, false);
        } catch (RuntimeException | Error thrown) {
            return Answer.failed(
                    node.controlCodec().encodeFailure(node.headroom().withNode(thrown)));
        }
    }
}
