package io.tempo.internal.team;

import io.tempo.internal.chare.DeathWatch;
import io.tempo.internal.cluster.Network;
import io.tempo.internal.cluster.Rpc;
import io.tempo.internal.collective.base.AlgorithmTable;

/** What the collective calls of all collections on a node use. */
public record TeamServices(
        AlgorithmTable algorithms, CollectivePackets packets, Network network, Rpc rpc, DeathWatch deathWatch) {}
