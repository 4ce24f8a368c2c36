/** Reads a trace of any version into tables. */
@NullMarked
package io.tempo.cli.report.trace;

import org.jspecify.annotations.NullMarked;
