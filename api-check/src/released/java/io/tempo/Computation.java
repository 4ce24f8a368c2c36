package io.tempo;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

@FunctionalInterface
public interface Computation<C extends Chare, R extends @Nullable Object> extends Serializable {
    R run(C self) throws Exception;
}
