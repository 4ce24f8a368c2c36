/** Tempo beside its peers, on the same work in the same run. {@code bin/bench} runs it. */
@NullMarked
package io.tempo.benchmarks;

import org.jspecify.annotations.NullMarked;
