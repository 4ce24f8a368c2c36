/** Turns a trace into a page. The figures are worked out here, and the scripts among the resources draw them. */
@NullMarked
package io.tempo.cli.report;

import org.jspecify.annotations.NullMarked;
