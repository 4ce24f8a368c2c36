package io.tempo.internal.drain;

import io.tempo.internal.sync.Signal;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Detects when the members of one drain on this node, and all the work that they have caused on other nodes, are done. It is
 * Dijkstra and Scholten's algorithm between nodes, with one acknowledgement for any number of messages. Any thread may call it.
 */
final class NodeActivity {
    /*
     * A member is busy unless it waits with no match in its mailbox. Whoever delivers a match makes it busy before the
     * delivery returns. So when no member is busy, nothing that has arrived on this node is left to handle.
     *
     * A node is engaged while someone waits for it: at first its own leader, later another node. An engaged node with no busy
     * member sends a probe to each node that its members have sent to. The probe arrives behind their messages. A node that is
     * engaged answers at once, since someone waits for it already. Any other becomes engaged, and answers when it is done
     * itself. A node is done when no member is busy and all its messages are covered by answered probes. So the engaged nodes
     * form trees below the leaders, and once every leader has been told, no work is left.
     */

    private final IntFunction<Signal<Boolean>> probe;

    /** A member that has not entered yet counts as busy. */
    private final AtomicInteger busy;

    /** While it is set, members take no messages. It fires when they may go on. */
    private volatile @Nullable Signal<Boolean> closure;

    // Guarded by this.
    private final BitSet unprobed = new BitSet();
    private boolean isEngaged = true;
    private boolean isProbing;
    private boolean hasEnded;

    /** To fire when this node is done. It is null if the node is not engaged, or its leader does not wait yet. */
    private @Nullable Signal<Boolean> done;

    /** {@code probe} sends one to a node. The answer is false if that node is lost. */
    NodeActivity(int members, IntFunction<Signal<Boolean>> probe) {
        this.busy = new AtomicInteger(members);
        this.probe = probe;
    }

    void countBusy() {
        busy.incrementAndGet();
    }

    void countIdle() {
        if (busy.decrementAndGet() == 0) {
            advance();
        }
    }

    /** Notes the nodes that a member has sent to. Call it before that member counts as idle. */
    synchronized void noteSentTo(BitSet hosts) {
        unprobed.or(hosts);
    }

    /** Returns the answer to another node's probe. */
    Signal<Boolean> onProbe() {
        Signal<Boolean> answer;
        synchronized (this) {
            if (isEngaged) {
                return Signal.fired(true);
            }
            answer = engage();
        }
        advance();
        return answer;
    }

    /** Returns the signal that the leader waits for. Call it at the start, and after each {@link #reopen}. */
    Signal<Boolean> settle() {
        Signal<Boolean> settled = engage();
        advance();
        return settled;
    }

    private synchronized Signal<Boolean> engage() {
        isEngaged = true;
        done = new Signal<>();
        return done;
    }

    private void advance() {
        Signal<Boolean> due = null;
        int[] hosts = {};
        synchronized (this) {
            if (done == null || (!hasEnded && (isProbing || busy.get() > 0))) {
                return;
            } else if (hasEnded || unprobed.isEmpty()) {
                due = done;
                done = null;
                isEngaged = false;
            } else {
                hosts = unprobed.stream().toArray();
                unprobed.clear();
                isProbing = true;
            }
        }
        if (due != null) {
            due.fire(true);
        } else {
            Signal.all(Arrays.stream(hosts).mapToObj(probe).toList()).subscribe(this::onAnswers);
        }
    }

    private void onAnswers(List<Boolean> answers) {
        // A lost node takes unfinished work with it. The drain must not complete then, and the loss will abort it.
        if (!answers.contains(false)) {
            synchronized (this) {
                isProbing = false;
            }
            advance();
        }
    }

    /** Keeps the members from taking messages, and tells whether any has had work since this node was done. */
    synchronized boolean close() {
        // A member becomes busy and then looks at the closure. So either it sees the closure, or this sees it busy.
        closure = new Signal<>();
        isEngaged = true;
        return busy.get() > 0 || !unprobed.isEmpty();
    }

    /** Returns null if members may take messages, and otherwise a signal that fires if they may do so again. */
    @Nullable
    Signal<Boolean> closure() {
        return closure;
    }

    void reopen() {
        Signal<Boolean> lifted = closure;
        closure = null;
        if (lifted != null) {
            lifted.fire(true);
        }
    }

    /** Lets go of all who wait for this node, now or later, because the drain is over. */
    void end() {
        synchronized (this) {
            hasEnded = true;
        }
        advance();
    }
}
