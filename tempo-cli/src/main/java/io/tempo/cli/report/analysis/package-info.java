/** Finds why a job was slow: its critical path, the roots of its waiting, and the cause that cost most. */
@NullMarked
package io.tempo.cli.report.analysis;

import org.jspecify.annotations.NullMarked;
