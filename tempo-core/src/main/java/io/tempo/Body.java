package io.tempo;

import java.io.Serializable;

/**
 * The code of a chare. The chare ends when it returns, and fails when it throws.
 *
 * <p>What a body captures is shared by the chares of one JVM, so treat it as read-only. It is copied, and so checked,
 * only when the body goes to another node.
 *
 * @param <C> how the body sees its chare
 */
@FunctionalInterface
public interface Body<C extends Chare> extends Serializable {
    /** Runs on the chare's own virtual thread. */
    void run(C self) throws Exception;
}
