package io.tempo.internal.settings;

import com.typesafe.config.Config;

/**
 * The settings for a job whose nodes come and go.
 *
 * @param maxNodes the most live nodes, and never less than the job begins with
 * @param continuesAfterLoss whether the job goes on without a lost worker even if nothing can be recovered
 */
public record MembershipSettings(int maxNodes, boolean continuesAfterLoss) {
    private static final String MAX_NODES = "tempo.cluster.max-nodes";

    static MembershipSettings of(Config config) {
        return new MembershipSettings(
                maxNodesOf(config),
                config.getString("tempo.cluster.on-worker-loss").equals("continue"));
    }

    public static int maxNodesOf(Config config) {
        return Math.max(
                config.getInt("tempo.nodes"),
                config.getString(MAX_NODES).equals("auto") ? 1 : config.getInt(MAX_NODES));
    }
}
