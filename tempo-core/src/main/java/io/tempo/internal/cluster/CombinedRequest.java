package io.tempo.internal.cluster;

/** A request to many nodes, whose answers are combined into one on their way up a tree. */
public interface CombinedRequest<A> extends Request<A> {
    /**
     * Combines the answers of two groups of nodes. It must be associative, and change neither answer. If node 0 asks,
     * the nodes of {@code first} have the lower indices.
     */
    A combine(A first, A second);
}
