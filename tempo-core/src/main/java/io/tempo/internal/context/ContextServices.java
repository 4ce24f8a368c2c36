package io.tempo.internal.context;

import io.tempo.internal.chare.ChareStopper;
import io.tempo.internal.chare.DeathWatch;
import io.tempo.internal.drain.Drains;
import io.tempo.internal.job.FailureRegistry;
import io.tempo.internal.messaging.Metrics;
import io.tempo.internal.messaging.NodeWatch;
import io.tempo.internal.messaging.Router;
import io.tempo.internal.messaging.Timers;
import io.tempo.internal.spawn.NameRegistry;
import io.tempo.internal.spawn.Results;
import io.tempo.internal.spawn.Spawner;
import io.tempo.internal.steal.WorkStealing;

/** The parts of a node that carry out the calls of the API. A million contexts share this one object. */
public record ContextServices(
        Router router,
        Timers timers,
        DeathWatch deathWatch,
        NodeWatch nodeWatch,
        ChareStopper stopper,
        FailureRegistry failures,
        Spawner spawner,
        Results results,
        WorkStealing stealing,
        KeyedCreator keyed,
        NameRegistry names,
        Metrics metrics,
        Drains drains,
        Sharing sharing,
        StepControl steps) {}
