/** Reads and checks the settings under {@code tempo}. */
@NullMarked
package io.tempo.internal.settings;

import org.jspecify.annotations.NullMarked;
