/** The {@code tempo} command. */
@NullMarked
package io.tempo.cli;

import org.jspecify.annotations.NullMarked;
