package io.tempo.contract.generator;

import java.util.SplittableRandom;

/** Draws joins, leaves and deaths that lie close together, so that they meet each other, checkpoints, moves and recoveries. */
final class NodeChanges {
    private NodeChanges() {}

    /**
     * Returns the settings for a job of four nodes. Node 1 stays, since it holds chares that cannot move.
     *
     * @param undisturbed a run with the same schedule up to the first change
     */
    static String draw(Result undisturbed, SplittableRandom random) {
        long firstNanos = random.nextLong(undisturbed.begunAtNanos(), undisturbed.finishedAtNanos() * 9 / 10);
        long spanNanos = 1_000_000L << random.nextInt(6);
        StringBuilder settings = new StringBuilder("cluster.max-nodes = 6\n");
        int indices = 4;
        long atNanos = firstNanos;
        for (int left = random.nextInt(2, 7); left > 0; left--) {
            int kind = random.nextInt(5);
            String fault = kind < 2
                    ? "joining-node"
                    : (kind < 4 ? "leaving-node" : "dead-node") + ", node = " + random.nextInt(2, indices);
            indices += kind < 2 ? 1 : 0;
            settings.append("simulation.faults += { kind = " + fault + ", at = " + atNanos + "ns }\n");
            atNanos += random.nextLong(spanNanos / 2);
        }
        return settings.toString();
    }
}
