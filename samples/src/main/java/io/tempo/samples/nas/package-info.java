/** Kernels of the NAS Parallel Benchmarks, which have published answers. */
@NullMarked
package io.tempo.samples.nas;

import org.jspecify.annotations.NullMarked;
