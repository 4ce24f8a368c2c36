/** The layouts of a distributed array, and the moving of its elements from one layout to another. */
@NullMarked
package io.tempo.internal.layout;

import org.jspecify.annotations.NullMarked;
