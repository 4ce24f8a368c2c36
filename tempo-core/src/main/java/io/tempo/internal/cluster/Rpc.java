package io.tempo.internal.cluster;

import static java.util.Objects.requireNonNull;

import io.tempo.internal.base.NodeContext;
import io.tempo.internal.link.Oversized;
import io.tempo.internal.sync.Signal;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Sends control messages and requests, and runs the handler that is registered for each one's class.
 *
 * <p>A handler must not block. It runs on the link's thread, in order with all other packets of the sender. If a node
 * sends to itself, the handler runs at once on the caller's thread, and nothing is copied.
 */
public final class Rpc {
    /**
     * Messages of at least this size carry their fallback. A shorter one fails to fit only if the heap is full anyway.
     */
    private static final int FALLBACK_FROM_BYTES = 64 << 10;

    private final NodeContext node;
    private final Network network;
    private final Membership membership;
    private final TreeRequests trees;
    private final AtomicLong tickets = new AtomicLong();
    private final Map<Long, OpenRequest<?>> unanswered = new ConcurrentHashMap<>();

    // All handlers are registered before the network starts.
    private final Map<Class<?>, Consumer<ControlMessage>> messageHandlers = new HashMap<>();
    private final Map<Class<?>, Function<Request<?>, Signal<?>>> requestHandlers = new HashMap<>();
    private final Map<Class<?>, BiConsumer<ControlMessage.Fallback, Oversized>> fallbackHandlers = new HashMap<>();

    private record OpenRequest<A>(int peer, Request<A> request, Signal<A> answer) {
        @SuppressWarnings("unchecked") // The handler of this request made the value.
        void complete(Object value) {
            answer.fire((A) value);
        }

        void giveUp() {
            answer.fire(request.answerOfLostNode());
        }
    }

    private record Ask(int asker, long ticket, Request<?> request) implements ControlMessage {
        @Override
        public boolean isObservation() {
            return request.isObservation();
        }
    }

    private record Answer(long ticket, Object value, boolean isObservation) implements ControlMessage {}

    public Rpc(NodeContext node, Network network, Membership membership) {
        this.node = node;
        this.network = network;
        this.membership = membership;
        PacketHandler decoder = new Decoder();
        network.onPacket(PacketType.CONTROL, decoder);
        network.onPacket(PacketType.OBSERVATION, decoder);
        membership.onLoss(this::giveUpOn);
        on(Ask.class, this::onAsk);
        on(Answer.class, this::onAnswer);
        network.onPacket(PacketType.URGENT, decoder);
        trees = new TreeRequests(node, this, network, membership);
    }

    /** Registers the handler of a kind of message, or of all the kinds of a sealed interface. */
    public <M extends ControlMessage> void on(Class<M> type, Consumer<M> handler) {
        for (Class<?> kind : type.isSealed() ? type.getPermittedSubclasses() : new Class<?>[] {type}) {
            register(messageHandlers, kind, message -> handler.accept(type.cast(message)));
        }
    }

    /**
     * Registers the handler of a kind of request. The answer is sent when the handler's signal fires, so it arrives
     * after all that this node has sent the asker until then.
     */
    public <A, R extends Request<A>> void onRequest(Class<R> type, Function<R, Signal<A>> handler) {
        register(requestHandlers, type, request -> handler.apply(type.cast(request)));
    }

    /** Registers what happens when a message with this kind of fallback does not fit into the heap. */
    public <F extends ControlMessage.Fallback> void onFallback(Class<F> type, BiConsumer<F, Oversized> handler) {
        register(fallbackHandlers, type, (fallback, dropped) -> handler.accept(type.cast(fallback), dropped));
    }

    private static <H> void register(Map<Class<?>, H> handlers, Class<?> type, H handler) {
        if (handlers.putIfAbsent(type, handler) != null) {
            throw new IllegalStateException(type.getName() + " has a handler already.");
        }
    }

    private static <H> H handlerOf(Map<Class<?>, H> handlers, Object message) {
        H handler = handlers.get(message.getClass());
        if (handler == null) {
            throw new IllegalStateException(message.getClass().getName() + " has no handler.");
        }
        return handler;
    }

    /** Sends a message that has no answer. */
    public void tell(int peer, ControlMessage message) {
        if (peer == node.index()) {
            handle(message);
        } else {
            send(peer, message, null);
        }
    }

    public void tellCoordinator(ControlMessage message) {
        tell(Membership.COORDINATOR, message);
    }

    /** Tells each of {@code peers} except this node, along a tree if they are many. */
    public void tellOthers(int[] peers, ControlMessage message) {
        if (!message.isUrgent() && network.relaysTo(peers)) {
            node.headroom().runWithRetries(() -> network.multicast(peers, encode(message)));
            return;
        }
        byte[][] packet = null;
        for (int peer : peers) {
            if (peer != node.index()) {
                packet = send(peer, message, packet);
            }
        }
    }

    /** Tells every other live node. */
    public void tellOthers(ControlMessage message) {
        tellOthers(membership.live(), message);
    }

    /** Tells each of {@code peers}. If this node is one of them, it comes last. */
    public void tellAll(int[] peers, ControlMessage message) {
        tellOthers(peers, message);
        if (Arrays.stream(peers).anyMatch(peer -> peer == node.index())) {
            handle(message);
        }
    }

    /** Tells every live node, this one last. */
    public void tellAll(ControlMessage message) {
        tellOthers(message);
        handle(message);
    }

    /**
     * Sends a message, and returns its packet so that it can be sent to other peers. While the heap is full this
     * retries, since a chare may be waiting for the message.
     */
    private byte[][] send(int peer, ControlMessage message, byte @Nullable [][] encoded) {
        for (int attempt = 1; ; attempt++) {
            try {
                byte[][] packet = encoded != null ? encoded : encode(message);
                network.send(peer, packet);
                return packet;
            } catch (OutOfMemoryError e) {
                if (!node.headroom().awaitRoom(attempt)) {
                    throw e;
                }
            }
        }
    }

    private byte[][] encode(ControlMessage message) {
        PacketType type = message.isObservation()
                ? PacketType.OBSERVATION
                : message.isUrgent() ? PacketType.URGENT : PacketType.CONTROL;
        byte[] header = {type.code};
        byte[] body = node.controlCodec().encode(message);
        ControlMessage.Fallback fallback = body.length < FALLBACK_FROM_BYTES ? null : message.fallback();
        return fallback == null
                ? new byte[][] {header, body}
                : new byte[][] {header, body, node.controlCodec().encode(fallback)};
    }

    private void handle(ControlMessage message) {
        handlerOf(messageHandlers, message).accept(message);
    }

    public <A> Signal<A> ask(int peer, Request<A> request) {
        if (peer == node.index()) {
            return answer(request);
        }
        long ticket = tickets.incrementAndGet();
        OpenRequest<A> open = new OpenRequest<>(peer, request, new Signal<>());
        unanswered.put(ticket, open);
        // A loss is recorded before the open requests to that node are given up. So if this request was added too late
        // to be given up with them, this check sees the loss.
        if (membership.isLost(peer)) {
            giveUpOn(peer);
        } else {
            tell(peer, new Ask(node.index(), ticket, request));
        }
        return open.answer;
    }

    public <A> Signal<A> askCoordinator(Request<A> request) {
        return ask(Membership.COORDINATOR, request);
    }

    /** Asks each node directly, and fires with the answers in the order of {@code peers}. It suits a few nodes. */
    public <A> Signal<List<A>> askEach(int[] peers, Request<A> request) {
        return Signal.all(
                Arrays.stream(peers).mapToObj(peer -> ask(peer, request)).toList());
    }

    /**
     * Asks at least one node, along a tree if they are many. The combined answer arrives after all that each node has
     * sent this one until it answered.
     */
    public <A> Signal<A> askAll(int[] peers, CombinedRequest<A> request) {
        return trees.ask(peers, request);
    }

    /** Asks every live node, this one included. */
    public <A> Signal<A> askAll(CombinedRequest<A> request) {
        return askAll(membership.live(), request);
    }

    /** Returns the tree of the live nodes below node 0, as far as this node knows them. */
    private NodeTree jobTree() {
        return NodeTree.of(
                Membership.COORDINATOR, membership.live(), node.settings().treeFanOut());
    }

    /**
     * Tells this node's parent in the tree of all live nodes, or on node 0 this node itself. Nodes may disagree about that
     * tree after a loss, but a parent always has a lower index.
     */
    public void tellParent(ControlMessage message) {
        tell(node.index() == Membership.COORDINATOR ? node.index() : jobTree().parentOf(node.index()), message);
    }

    /** Returns this node's children in the tree of all live nodes. */
    public int[] children() {
        return jobTree().pathTo(node.index()).getLast().subtrees().stream()
                .mapToInt(NodeTree::root)
                .toArray();
    }

    /**
     * Sends directly from now on, and repeats directly what is under way along a tree. Call it when the job has failed,
     * since the nodes then no longer agree on which of them are lost.
     */
    public void stopRelaying() {
        network.stopRelaying();
        trees.stopRelaying();
    }

    /** Sends this node's answers that still wait in a tree straight to their askers. Call it before this node leaves the job. */
    public void handOverAnswers() {
        trees.handOverAnswers();
    }

    @SuppressWarnings("unchecked") // onRequest takes only a handler with the request's type of answer.
    private <A> Signal<A> answer(Request<A> request) {
        return (Signal<A>) handlerOf(requestHandlers, request).apply(request);
    }

    private void onAsk(Ask ask) {
        answer(ask.request).subscribe(value -> tell(ask.asker, new Answer(ask.ticket, value, ask.isObservation())));
    }

    private void onAnswer(Answer answer) {
        OpenRequest<?> open = unanswered.remove(answer.ticket);
        if (open != null) {
            open.complete(answer.value);
        }
    }

    private void giveUpOn(int peer) {
        unanswered.forEach((ticket, open) -> {
            if (open.peer == peer && unanswered.remove(ticket, open)) {
                open.giveUp();
            }
        });
    }

    private final class Decoder implements PacketHandler {
        @Override
        public void handle(int peer, byte[][] parts, @Nullable Object array) {
            Rpc.this.handle((ControlMessage) requireNonNull(node.controlCodec().decode(parts[1])));
        }

        @Override
        public boolean handleOversized(byte[][] parts, Oversized packet) {
            if (parts.length < 3 || parts[2].length == 0) {
                return false;
            }
            ControlMessage.Fallback fallback =
                    (ControlMessage.Fallback) requireNonNull(node.controlCodec().decode(parts[2]));
            handlerOf(fallbackHandlers, fallback).accept(fallback, packet);
            return true;
        }
    }
}
