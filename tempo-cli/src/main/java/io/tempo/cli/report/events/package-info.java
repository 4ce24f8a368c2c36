/** Lists a job's moves, checkpoints, recoveries and changes of nodes, and judges whether each move has helped. */
@NullMarked
package io.tempo.cli.report.events;

import org.jspecify.annotations.NullMarked;
