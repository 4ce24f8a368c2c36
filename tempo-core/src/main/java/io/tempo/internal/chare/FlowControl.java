package io.tempo.internal.chare;

import io.tempo.LimitExceededException;
import io.tempo.internal.address.ChareRef;
import io.tempo.internal.address.CollectionRef;
import io.tempo.internal.settings.Settings;
import io.tempo.spi.Wait;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.LongAdder;

/** Keeps unread messages within bounds: it delays the senders of a slow receiver, and refuses sends to a full node. */
final class FlowControl {
    /*
     * The receiver's node looks at a mailbox once in so many bytes, and tells the sender's node, which may be itself,
     * when to hold back and when to go on. No hold outlasts the delay, and none is kept while the receiver waits, so
     * holds cannot deadlock. A receiver that took nothing during a whole hold is left alone until it takes something
     * or its mailbox doubles: it may be waiting outside Tempo for the very sender that is held.
     */

    /** A sender, or a link, brings this many bytes between two looks. */
    static final int BYTES_PER_LOOK = 16 << 10;

    /** What a profile calls the waits of a sender. */
    static final String HELD = "back-pressure";

    private static final long SLOW_FROM_BYTES = 4 << 20;
    private static final long POLL_NANOS = 1_000_000;

    /** The unread bytes in all of this node's mailboxes. */
    final LongAdder unread = new LongAdder();

    private final Node node;
    private final long limitBytes;
    private final long delayNanos;

    // As a receiver.
    private final Set<Hold> holds = ConcurrentHashMap.newKeySet();
    private final Map<LocalChare, Excuse> excused = new ConcurrentHashMap<>();
    private final AtomicBoolean isKnownAsFull = new AtomicBoolean();

    // As a sender. A key is a slow chare's own address, or the index of a full node.
    private final Map<Object, Signal<Boolean>> blocked = new ConcurrentHashMap<>();

    private record Hold(LocalChare receiver, int senderNode) {}

    private record Excuse(long takes, long bytes) {}

    private record Block(Object key, boolean isOn) implements ControlMessage {
        @Override
        public void applyOn(Node node) {
            Signal<Boolean> lifted =
                    isOn ? node.pressure.blocked.put(key, new Signal<>()) : node.pressure.blocked.remove(key);
            if (lifted != null) {
                lifted.fire(true);
            }
        }
    }

    FlowControl(Node node, Settings settings) {
        this.node = node;
        this.limitBytes = settings.maxUnreadBytes();
        this.delayNanos = TimeUnit.NANOSECONDS.convert(settings.sendDelay());
    }

    /** Delays a sender whose receiver is slow. */
    void awaitReceiver(LocalChare sender, ChareRef target) {
        Signal<Boolean> hold = blocked.isEmpty() ? null : blocked.get(target.inContext(ChareRef.OWN_CONTEXT));
        if (hold != null && !sender.isAt(target)) {
            sender.await(hold, Wait.in(HELD, () -> "for " + target + " to catch up with its messages"), deadline());
        }
    }

    /** A lost node will never lift its blocks. Lifting another's on a slow chare does no harm. */
    void liftBlocks(int lost) {
        blocked.keySet().stream()
                .filter(key -> key instanceof ChareRef || key.equals(lost))
                .forEach(key -> new Block(key, false).applyOn(node));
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
    void checkRoom(LocalChare sender, int host, int bytes) {
        if (bytes > limitBytes) {
            throw full("A message of " + bytes + " bytes is", "Send it in pieces");
        }
        if (host == node.index
                ? sender.isDueForLook(bytes) && !awaitRoomHere(sender, bytes)
                : !awaitRoomOn(sender, host)) {

            throw full(
                    "With this message the unread ones on node " + host + " would be",
                    "Have its chares receive sooner");
        }
    }

    private boolean awaitRoomHere(LocalChare sender, int bytes) {
        for (long deadline = -1; unread.sum() + bytes > limitBytes; ) {
            deadline = deadline < 0 ? deadline() : deadline;
            long now = node.scheduler.nowNanos();
            if (now >= deadline) {
                return false;
            }
            sender.pause(Wait.in(HELD, () -> "for room on node " + node.index), now + POLL_NANOS);
        }
        return true;
    }

    private boolean awaitRoomOn(LocalChare sender, int host) {
        Signal<Boolean> full = blocked.isEmpty() ? null : blocked.get(host);
        return full == null || sender.await(full, Wait.in(HELD, () -> "for room on node " + host), deadline()) != null;
    }

    private long deadline() {
        return node.deadlineAfter(Duration.ofNanos(delayNanos));
    }

    private LimitExceededException full(String subject, String advice) {
        return new LimitExceededException(subject + " more than the " + limitBytes
                + " bytes that tempo.limits.unread-bytes allows. Nothing was sent. " + advice
                + ", or raise the limit.");
    }

    /** Looks at a mailbox to which a node has just delivered. */
    void look(LocalChare receiver, int senderNode) {
        if (isSlow(receiver, SLOW_FROM_BYTES) && !isExcused(receiver)) {
            Hold hold = new Hold(receiver, senderNode);
            if (holds.add(hold)) {
                node.peers.tell(senderNode, new Block(receiver.ref, true));
                keep(hold, receiver.mailbox.takes(), deadline());
            }
        }
        if (senderNode != node.index && unread.sum() > limitBytes && isKnownAsFull.compareAndSet(false, true)) {
            node.peers.tellOthers(node.peers.allNodes(), new Block(node.index, true));
            watchForRoom();
        }
    }

    private static boolean isSlow(LocalChare receiver, long fromBytes) {
        return receiver.mailbox.unreadBytes() > fromBytes && !receiver.isWaitingForOthers();
    }

    private boolean isExcused(LocalChare receiver) {
        Excuse excuse = excused.get(receiver);
        return excuse != null
                && excuse.takes == receiver.mailbox.takes()
                && receiver.mailbox.unreadBytes() < 2 * excuse.bytes;
    }

    private void keep(Hold hold, long takesBefore, long deadlineNanos) {
        node.scheduler.after(POLL_NANOS, () -> {
            LocalChare receiver = hold.receiver;
            boolean isLate = node.scheduler.nowNanos() >= deadlineNanos;
            if (!isLate && isSlow(receiver, SLOW_FROM_BYTES / 2)) {
                keep(hold, takesBefore, deadlineNanos);
                return;
            }
            if (isLate && excused.put(receiver, new Excuse(takesBefore, receiver.mailbox.unreadBytes())) == null) {
                receiver.ending.subscribe(outcome -> excused.remove(receiver));
            }
            // In this order, or the next hold could begin before this one is lifted, and be lifted with it.
            node.peers.tell(hold.senderNode, new Block(receiver.ref, false));
            holds.remove(hold);
        });
    }

    private void watchForRoom() {
        node.scheduler.after(POLL_NANOS, () -> {
            if (unread.sum() > limitBytes) {
                watchForRoom();
            } else {
                node.peers.tellOthers(node.peers.allNodes(), new Block(node.index, false));
                isKnownAsFull.set(false);
            }
        });
    }

    /** Tells, without waiting, whether a node has room for a message. */
    boolean hasRoom(int host, long bytes) {
        return host == node.index ? unread.sum() + bytes <= limitBytes : !blocked.containsKey(host);
    }

    /** Delays a sender until a signal fires, but no longer than any other send may wait. */
    void delay(LocalChare sender, Signal<Boolean> until, Wait reason) {
        if (!until.hasFired()) {
            sender.await(until, Wait.in(HELD, reason), deadline());
        }
    }
}
