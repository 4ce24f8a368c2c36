package io.tempo.contract.generator;

import io.tempo.Tempo;

/** A program that a seed describes. */
interface Generated {
    /** Tells whether its result depends only on what checkpoints hold, so that a new job can resume it. */
    boolean isResumable();

    Result run(Tempo tempo);
}
