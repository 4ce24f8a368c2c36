package io.tempo;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * A {@link Body} with a result, which is copied like a message.
 *
 * @param <C> how the computation sees its chare
 * @param <R> the result
 */
@FunctionalInterface
public interface Computation<C extends Chare, R extends @Nullable Object> extends Serializable {
    /** Runs on the chare's own virtual thread. */
    R run(C self) throws Exception;
}
