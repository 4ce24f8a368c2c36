package io.tempo.internal.messaging;

import io.tempo.LimitExceededException;
import io.tempo.internal.address.ChareRef;
import io.tempo.internal.address.CollectionRef;
import io.tempo.internal.base.NodeContext;
import io.tempo.internal.chare.LocalChare;
import io.tempo.internal.cluster.ControlMessage;
import io.tempo.internal.cluster.Network;
import io.tempo.internal.cluster.Rpc;
import io.tempo.internal.sync.Signal;
import io.tempo.spi.Wait;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.LongAdder;

/** Keeps unread messages within bounds: it delays the senders of a slow receiver, and refuses sends to a full node. */
public final class FlowControl {
    /*
     * The receiver's node checks a mailbox once in every LocalChare.BYTES_PER_MAILBOX_CHECK bytes. If the mailbox is
     * too full, that node begins a "hold": it tells the sender's node, which may be itself, to delay sends to that
     * chare, and later tells it to go on. Holds cannot cause a deadlock: none lasts longer than
     * tempo.limits.send-delay, and none is kept while the receiver waits for other chares.
     *
     * A receiver that takes nothing during a whole hold may be waiting outside Tempo for the very sender that is held.
     * So it is exempt from holds until it takes a message or its mailbox doubles.
     */

    private static final long SLOW_FROM_BYTES = 4 << 20;
    private static final long POLL_NANOS = 1_000_000;

    /** The unread bytes in all of this node's mailboxes. */
    private final LongAdder unread;

    private final NodeContext node;
    private final Rpc rpc;
    private final long limitBytes;
    private final long delayNanos;

    // This node's state as a receiver.
    private final Set<Hold> holds = ConcurrentHashMap.newKeySet();
    private final Map<Receiver, Exemption> exemptions = new ConcurrentHashMap<>();
    private final AtomicBoolean isKnownAsFull = new AtomicBoolean();

    // This node's state as a sender. A key is a slow chare's own address, or the index of a full node.
    private final Map<Object, Signal<Boolean>> blocked = new ConcurrentHashMap<>();

    /** Whatever messages wait for, and can be too slow. Any thread may ask it. */
    public interface Receiver {
        /** Returns the address by which senders ask whether they must wait. */
        ChareRef address();

        long unreadBytes();

        /** Returns how many messages it has taken. */
        long takes();

        /** Tells whether it cannot take its messages for now, and may depend on its senders to go on. */
        boolean isWaitingForOthers();

        Signal<?> ending();
    }

    private record ChareReceiver(LocalChare chare) implements Receiver {
        @Override
        public ChareRef address() {
            return chare.ref;
        }

        @Override
        public long unreadBytes() {
            return chare.mailbox.unreadBytes();
        }

        @Override
        public long takes() {
            return chare.mailbox.takes();
        }

        @Override
        public boolean isWaitingForOthers() {
            return chare.isWaitingForOthers();
        }

        @Override
        public Signal<?> ending() {
            return chare.ending;
        }
    }

    private record Hold(Receiver receiver, int senderNode) {}

    /** Left by a hold that timed out: the mailbox's count of takes when the hold began, and its bytes when it ended. */
    private record Exemption(long takes, long bytes) {}

    private record Block(Object key, boolean isOn) implements ControlMessage {}

    public FlowControl(NodeContext node, Rpc rpc, LongAdder unread) {
        this.node = node;
        this.rpc = rpc;
        this.unread = unread;
        this.limitBytes = node.settings().maxUnreadBytes();
        this.delayNanos = TimeUnit.NANOSECONDS.convert(node.settings().sendDelay());
        rpc.on(Block.class, this::onBlock);
    }

    private void onBlock(Block block) {
        Signal<Boolean> lifted = block.isOn ? blocked.put(block.key, new Signal<>()) : blocked.remove(block.key);
        if (lifted != null) {
            lifted.fire(true);
        }
    }

    /** Tells whether this node delays any senders. */
    public boolean delaysAny() {
        return !blocked.isEmpty();
    }

    /** Tells whether {@link #awaitReceiver} would wait for this receiver. */
    public boolean delays(ChareRef receiver) {
        return blocked.containsKey(receiver);
    }

    /** Delays a sender whose receiver is slow. */
    public void awaitReceiver(LocalChare sender, ChareRef target) {
        Signal<Boolean> hold = blocked.isEmpty() ? null : blocked.get(target.inContext(ChareRef.OWN_CONTEXT));
        if (hold != null && !sender.isAt(target)) {
            sender.await(
                    hold,
                    Wait.in(Network.BACK_PRESSURE, () -> "for " + target + " to catch up with its messages"),
                    deadline());
        }
    }

    /**
     * Lifts the blocks that a lost node has set. It lifts those of all slow chares, on any node, since lifting a block
     * too early does no harm.
     */
    public void liftBlocks(int lost) {
        blocked.keySet().stream()
                .filter(key -> key instanceof ChareRef || key.equals(lost))
                .forEach(key -> onBlock(new Block(key, false)));
    }

    /** Delays a sender whose receivers are slow. */
    void awaitReceivers(LocalChare sender, CollectionRef targets) {
        for (Object key : blocked.keySet()) {
            if (key instanceof ChareRef slow && targets.indexOf(slow.inContext(targets.context())) >= 0) {
                awaitReceiver(sender, slow);
                return;
            }
        }
    }

    /** Throws unless a node has room for a message, or gets it within the delay. */
    public void checkRoom(LocalChare sender, int host, int bytes) {
        if (bytes > limitBytes) {
            throw full("A message of " + bytes + " bytes is", "Send it in pieces");
        }
        if (host == node.index()
                ? sender.countForFlowControl(bytes) && !awaitRoomHere(sender, bytes)
                : !awaitRoomOn(sender, host)) {

            throw full(
                    "With this message the unread ones on node " + host + " would be",
                    "Have its chares receive sooner");
        }
    }

    private boolean awaitRoomHere(LocalChare sender, int bytes) {
        for (long deadline = -1; unread.sum() + bytes > limitBytes; ) {
            deadline = deadline < 0 ? deadline() : deadline;
            long now = node.scheduler().nowNanos();
            if (now >= deadline) {
                return false;
            }
            sender.pause(Wait.in(Network.BACK_PRESSURE, () -> "for room on node " + node.index()), now + POLL_NANOS);
        }
        return true;
    }

    private boolean awaitRoomOn(LocalChare sender, int host) {
        Signal<Boolean> full = blocked.isEmpty() ? null : blocked.get(host);
        return full == null
                || sender.await(full, Wait.in(Network.BACK_PRESSURE, () -> "for room on node " + host), deadline())
                        != null;
    }

    private long deadline() {
        return node.deadlineAfter(Duration.ofNanos(delayNanos));
    }

    private LimitExceededException full(String subject, String advice) {
        return new LimitExceededException(subject + " more than the " + limitBytes
                + " bytes that tempo.limits.unread-bytes allows. Nothing was sent. " + advice
                + ", or raise the limit.");
    }

    /**
     * Checks a mailbox to which {@code senderNode} has just delivered, and holds that node back if the receiver is
     * slow.
     */
    void checkMailbox(LocalChare receiver, int senderNode) {
        check(new ChareReceiver(receiver), senderNode);
    }

    /** As {@link #checkMailbox}, for any receiver. */
    public void check(Receiver receiver, int senderNode) {
        if (isSlow(receiver, SLOW_FROM_BYTES) && !isExempt(receiver)) {
            Hold hold = new Hold(receiver, senderNode);
            if (holds.add(hold)) {
                rpc.tell(senderNode, new Block(receiver.address(), true));
                pollHold(hold, receiver.takes(), deadline());
            }
        }
        if (senderNode != node.index() && unread.sum() > limitBytes && isKnownAsFull.compareAndSet(false, true)) {
            rpc.tellOthers(new Block(node.index(), true));
            watchForRoom();
        }
    }

    private static boolean isSlow(Receiver receiver, long fromBytes) {
        return receiver.unreadBytes() > fromBytes && !receiver.isWaitingForOthers();
    }

    private boolean isExempt(Receiver receiver) {
        Exemption exemption = exemptions.get(receiver);
        return exemption != null && exemption.takes == receiver.takes() && receiver.unreadBytes() < 2 * exemption.bytes;
    }

    private void pollHold(Hold hold, long takesBefore, long deadlineNanos) {
        node.scheduler().after(POLL_NANOS, () -> {
            Receiver receiver = hold.receiver;
            boolean isLate = node.scheduler().nowNanos() >= deadlineNanos;
            if (!isLate && isSlow(receiver, SLOW_FROM_BYTES / 2)) {
                pollHold(hold, takesBefore, deadlineNanos);
                return;
            }
            if (isLate && exemptions.put(receiver, new Exemption(takesBefore, receiver.unreadBytes())) == null) {
                receiver.ending().subscribe(outcome -> exemptions.remove(receiver));
            }
            // Lift the block before removing the hold. Otherwise a new hold could begin first, and this message would
            // lift the new one.
            rpc.tell(hold.senderNode, new Block(receiver.address(), false));
            holds.remove(hold);
        });
    }

    private void watchForRoom() {
        node.scheduler().after(POLL_NANOS, () -> {
            if (unread.sum() > limitBytes) {
                watchForRoom();
            } else {
                rpc.tellOthers(new Block(node.index(), false));
                isKnownAsFull.set(false);
            }
        });
    }

    /** Tells, without waiting, whether a node has room for a message. */
    public boolean hasRoom(int host, long bytes) {
        return host == node.index() ? unread.sum() + bytes <= limitBytes : !blocked.containsKey(host);
    }

    /** Delays a sender until a signal fires, but no longer than any other send may wait. */
    public void delay(LocalChare sender, Signal<Boolean> until, Wait reason) {
        if (!until.hasFired()) {
            sender.await(until, Wait.in(Network.BACK_PRESSURE, reason), deadline());
        }
    }

    /**
     * Counts a timer's message as unread on this node for as long as the timer keeps it. Throws if there is no room.
     */
    void reserve(LocalChare sender, int bytes) {
        checkRoom(sender, node.index(), bytes);
        unread.add(bytes);
    }

    void release(int bytes) {
        unread.add(-bytes);
    }
}
