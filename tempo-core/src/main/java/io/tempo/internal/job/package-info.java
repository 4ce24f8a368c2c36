/**
 * The state of the whole job: whether it is closing or has failed, its failures, and whether any chare still runs.
 */
@NullMarked
package io.tempo.internal.job;

import org.jspecify.annotations.NullMarked;
