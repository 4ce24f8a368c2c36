package io.tempo.internal.cluster;

import io.tempo.internal.base.NodeContext;
import io.tempo.internal.sync.Signal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntFunction;

/** Asks many nodes in one {@link Multicast}, and combines their answers on the way up a {@link NodeTree}. */
final class TreeRequests {
    /*
     * Each node runs the request once, and keeps its own answer until the asker says that it is done. If an asked node
     * is lost, the answers of the nodes below it may be lost with it. The asker then ignores the tree, and fetches each
     * node's own answer directly.
     *
     * An answer must arrive behind all that its node has sent the asker. The link to the asker ensures that for the
     * asker's children. Any other node waits for the delivery of what it has sent before it passes its answer up.
     */

    private final NodeContext node;
    private final Rpc rpc;
    private final Network network;
    private final Membership membership;
    private final AtomicLong tickets = new AtomicLong();

    /** This node's own requests, while it relies on the tree for their answers. */
    private final Map<Key, Open<?>> open = new ConcurrentHashMap<>();

    /** A child's answer can come before the request itself, so whichever comes first makes the entry. */
    private final Map<Key, Answers> answers = new ConcurrentHashMap<>();

    private record Key(int asker, long ticket) {}

    @SuppressWarnings("ArrayRecordComponent")
    private record Open<A>(
            int[] nodes, CombinedRequest<A> request, Signal<A> result, Map<Integer, Object> answersOfLeft) {}

    /** The answer of this node, and the combined one of each child's subtree. */
    private record Answers(Signal<Object> own, Map<Integer, Signal<Object>> byChild) {
        Signal<Object> of(int child) {
            return byChild.computeIfAbsent(child, unused -> new Signal<>());
        }
    }

    private record Ask(Key key, NodeRanges nodes, int fanOut, CombinedRequest<?> request) implements ControlMessage {
        @Override
        public boolean isObservation() {
            return request.isObservation();
        }
    }

    private record SubtreeAnswer(Key key, int child, Object value, boolean isObservation) implements ControlMessage {}

    private record FetchOwnAnswer(Key key, boolean isObservation) implements Request<Optional<Object>> {
        @Override
        public Optional<Object> answerOfLostNode() {
            return Optional.empty();
        }
    }

    /** The own answer of a node that leaves the job, and so cannot be asked for it later. */
    private record LastAnswer(Key key, int node, Object value) implements ControlMessage {}

    private record Done(Key key) implements ControlMessage {
        @Override
        public boolean isObservation() {
            return true;
        }
    }

    TreeRequests(NodeContext node, Rpc rpc, Network network, Membership membership) {
        this.node = node;
        this.rpc = rpc;
        this.network = network;
        this.membership = membership;
        rpc.on(Ask.class, this::onAsk);
        rpc.on(
                SubtreeAnswer.class,
                answer -> answersTo(answer.key).of(answer.child).fire(answer.value));
        rpc.onRequest(FetchOwnAnswer.class, fetch -> answersTo(fetch.key).own.map(Optional::of));
        rpc.on(Done.class, done -> answers.remove(done.key));
        rpc.on(
                LastAnswer.class,
                last -> Optional.ofNullable(open.get(last.key))
                        .ifPresent(asked -> asked.answersOfLeft.put(last.node, last.value)));
        membership.onLoss(this::onLoss);
    }

    private Answers answersTo(Key key) {
        return answers.computeIfAbsent(key, unused -> new Answers(new Signal<>(), new ConcurrentHashMap<>()));
    }

    <A> Signal<A> ask(int[] nodes, CombinedRequest<A> request) {
        if (!isTreeUsable(nodes)) {
            return combineEach(nodes, request, peer -> rpc.ask(peer, request));
        }
        Key key = new Key(node.index(), tickets.incrementAndGet());
        Open<A> asked = new Open<>(nodes, request, new Signal<>(), new ConcurrentHashMap<>());
        NodeTree tree = NodeTree.of(node.index(), nodes, node.settings().treeFanOut());
        boolean asksItself = tree.below().size() < nodes.length;
        open.put(key, asked);
        if (asksItself) {
            answerHere(key, request);
        }
        combineSubtree(key, request, tree, asksItself).subscribe(value -> {
            if (open.remove(key) != null) {
                finish(key, asked, value);
            }
        });
        rpc.tellOthers(nodes, new Ask(key, NodeRanges.of(nodes), tree.fanOut(), request));
        // A loss is recorded before the open requests are looked at. So if this one was added too late for that, this
        // check sees the loss.
        if (!isTreeUsable(nodes)) {
            fetchDirectly(key, asked);
        }
        return asked.result;
    }

    private boolean isTreeUsable(int[] nodes) {
        return network.relaysTo(nodes) && Arrays.stream(nodes).noneMatch(membership::isLost);
    }

    private static <A> Signal<A> combineEach(int[] nodes, CombinedRequest<A> request, IntFunction<Signal<A>> answerOf) {
        return combine(request, Arrays.stream(nodes).sorted().mapToObj(answerOf).toList());
    }

    private static <A> Signal<A> combine(CombinedRequest<A> request, List<Signal<A>> signals) {
        return Signal.all(signals)
                .map(all -> all.stream().reduce(request::combine).orElseThrow());
    }

    private void answerHere(Key key, Request<?> request) {
        rpc.ask(node.index(), request).subscribe(answersTo(key).own::fire);
    }

    @SuppressWarnings("unchecked") // The handler of this request made the values.
    private <A> Signal<A> combineSubtree(Key key, CombinedRequest<A> request, NodeTree subtree, boolean hasOwnAnswer) {
        Answers known = answersTo(key);
        List<Signal<A>> parts = new ArrayList<>();
        if (hasOwnAnswer) {
            parts.add((Signal<A>) known.own);
        }
        subtree.subtrees().forEach(below -> parts.add((Signal<A>) known.of(below.root())));
        return combine(request, parts);
    }

    private void onAsk(Ask ask) {
        int asker = ask.key.asker;
        List<NodeTree> upwards = NodeTree.of(asker, ask.nodes.toArray(), ask.fanOut)
                .pathTo(node.index())
                .reversed();
        int parent = upwards.get(1).root();
        answerHere(ask.key, ask.request);
        combineSubtree(ask.key, ask.request, upwards.getFirst(), true).subscribe(value -> {
            Runnable passUp =
                    () -> rpc.tell(parent, new SubtreeAnswer(ask.key, node.index(), value, ask.isObservation()));
            if (parent == asker || ask.isObservation()) {
                passUp.run();
            } else {
                network.afterDeliveryTo(asker, passUp);
            }
        });
    }

    private <A> void finish(Key key, Open<A> asked, A value) {
        answers.remove(key);
        asked.result.fire(value);
        rpc.tellOthers(asked.nodes, new Done(key));
    }

    @SuppressWarnings("unchecked") // The handler of this request made the values.
    private <A> void fetchDirectly(Key key, Open<A> asked) {
        if (open.remove(key) != null) {
            FetchOwnAnswer fetch = new FetchOwnAnswer(key, asked.request.isObservation());
            combineEach(
                            asked.nodes,
                            asked.request,
                            peer -> rpc.ask(peer, fetch).map(own -> (A) own.orElseGet(
                                    () -> asked.answersOfLeft.getOrDefault(peer, asked.request.answerOfLostNode()))))
                    .subscribe(value -> finish(key, asked, value));
        }
    }

    private void onLoss(int lost) {
        answers.keySet().removeIf(key -> key.asker == lost);
        open.forEach((key, asked) -> {
            if (Arrays.stream(asked.nodes).anyMatch(peer -> peer == lost)) {
                fetchDirectly(key, asked);
            }
        });
    }

    void handOverAnswers() {
        answers.forEach((key, known) -> {
            Object own = known.own.value();
            if (own != null) {
                rpc.tell(key.asker, new LastAnswer(key, node.index(), own));
            }
        });
    }

    void stopRelaying() {
        open.forEach(this::fetchDirectly);
    }
}
