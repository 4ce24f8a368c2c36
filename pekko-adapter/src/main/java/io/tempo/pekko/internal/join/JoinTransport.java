package io.tempo.pekko.internal.join;

import io.tempo.pekko.internal.config.Endpoint;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What {@link JoinClient} and {@link JoinServer} need from the node that they run on. */
public interface JoinTransport {
    /** Returns the index that this node asks for. It is 0 on node 0, and on a worker that takes any. */
    int node();

    /** Returns where the other nodes reach this one. */
    Endpoint endpoint();

    /** Sets the handler of the messages that arrive, once. It gets one at a time, and never a goodbye. */
    void receive(Consumer<JoinMessage> handler);

    /** Sends a message without blocking. The message may be lost. */
    void tell(Endpoint node, JoinMessage message);

    /** Begins to join the Pekko cluster of the job that has this salt. */
    void joinCluster(Endpoint seed, String jobSalt);

    /** Returns those of the nodes that have become members of the Pekko cluster. */
    Set<Endpoint> clusterMembersAmong(List<Endpoint> nodes);

    /** Starts the job's traffic. The list has every node at its index. */
    void start(int index, List<Endpoint> allNodes);

    /** On node 0, returns why the running job has no room for another node, as a clause, or null if it has. */
    @Nullable
    String refusal();

    /** On node 0, adds a worker to the running job, and returns its index. */
    int admit(Endpoint worker);

    /** Tells whether a node is lost or has left. */
    boolean isGone(int node);

    /** On node 0, sets what learns of each worker that is lost or has left. It may learn of one twice. */
    void watchWorkers(Consumer<Endpoint> onGone);

    /** Returns a sentence about the first node that was lost, or null if none was. */
    @Nullable
    String firstLoss();
}
