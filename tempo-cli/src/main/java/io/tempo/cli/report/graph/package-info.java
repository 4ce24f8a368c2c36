/** A job as a graph: each chare's events in order, and what each wait depended on. It can be replayed with other times. */
@NullMarked
package io.tempo.cli.report.graph;

import org.jspecify.annotations.NullMarked;
