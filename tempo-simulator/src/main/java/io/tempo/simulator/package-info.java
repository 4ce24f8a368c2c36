/**
 * Runs all nodes of a job in one JVM, one chare at a time, on a virtual clock and a modelled network. The setting
 * {@code tempo.transport = simulated} turns it on. {@link io.tempo.simulator.Simulated} and {@link
 * io.tempo.simulator.Seeds} run a test under many schedules.
 */
@NullMarked
package io.tempo.simulator;

import org.jspecify.annotations.NullMarked;
