package io.tempo.internal.actor;

import io.tempo.internal.base.NodeContext;
import io.tempo.internal.chare.DeathWatch;
import io.tempo.internal.messaging.Router;
import io.tempo.internal.spawn.Spawner;

/** The parts of one node that the calls of entry methods use. */
public record ActorRuntime(
        NodeContext node,
        Router router,
        Replies replies,
        DeathWatch deathWatch,
        Spawner spawner,
        DelayedCalls delayed) {}
