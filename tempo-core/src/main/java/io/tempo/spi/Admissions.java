package io.tempo.spi;

import com.typesafe.config.Config;
import io.tempo.TempoException;
import io.tempo.internal.settings.MembershipSettings;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/**
 * The part of a {@link Wire} through which nodes join a running job, and by which it forgets those that are gone. No method
 * waits for another node, and any thread may call them. The defaults suit a wire whose nodes are fixed.
 */
public interface Admissions {
    /** Admits no node. */
    Admissions NONE = new Admissions() {};

    /** Returns the most nodes that a job with these resolved settings can have at the same time. */
    static int maxNodes(Config config) {
        return MembershipSettings.maxNodesOf(config);
    }

    /** On node 0, sets the listener. Until then the wire admits no further node. */
    default void listen(Listener listener) {}

    /**
     * On node 0, starts a worker on this host. The result completes with its index after {@link Listener#onAdmitted}, or with a
     * {@link TempoException} if it does not get that far.
     */
    default CompletionStage<Integer> startWorker() {
        return CompletableFuture.failedStage(
                new TempoException("No node can join this job, since its transport has fixed nodes."));
    }

    /** On node 0, returns what another node's {@link #addPeer} needs to reach an admitted node. */
    default String addressOf(int node) {
        return "";
    }

    /** On a worker, adds a node that was admitted after this one. The calls come in the order of the indices. */
    default void addPeer(int node, String address) {}

    /** Says that the job goes on without a node, so the wire need neither watch it nor report its loss. */
    default void removePeer(int node) {}

    /**
     * On node 0, ends the JVM of a lost worker if the wire has started it. A frozen one would keep its memory and its locks, such
     * as that of a SQLite file. It must not block.
     */
    default void killWorker(int node) {}

    /** Decides whether a worker may join, and learns that it has. The wire's calls do not overlap. */
    interface Listener {
        /** Returns why the job has no room for another node, as a clause, or null if it has. */
        @Nullable
        String refusal();

        /**
         * Learns that node 0 can exchange frames with a new node, which can reach all earlier ones. Its index is the lowest that
         * was never used.
         */
        void onAdmitted(int node);

        /** Learns that a worker's host wants it back. The worker then hands over what it holds and leaves, if it can. */
        void onLeaveWanted(int node);
    }
}
