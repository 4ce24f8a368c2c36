/** The built-in operators of reductions. */
@NullMarked
package io.tempo.internal.operator;

import org.jspecify.annotations.NullMarked;
