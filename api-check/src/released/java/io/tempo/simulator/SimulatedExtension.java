package io.tempo.simulator;

import org.junit.jupiter.api.extension.Extension;

/** Not public, but {@link Simulated} names it. */
final class SimulatedExtension implements Extension {}
