package io.tempo.internal.settings;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigException;
import com.typesafe.config.ConfigFactory;
import java.time.Duration;

/**
 * The settings that the runtime itself reads, checked once. {@code reference.conf} explains each.
 *
 * @param transport never {@code auto}
 */
public record Settings(
        int nodes,
        String transport,
        Duration stopTimeout,
        Duration leaveTimeout,
        int treeFanOut,
        int maxMessageBytes,
        int maxNestingDepth,
        long maxUnreadBytes,
        Duration sendDelay,
        int maxArraySize,
        boolean detectsDeadlock,
        boolean usesJmx,
        boolean sendsMessagesToSlf4j,
        RecordingSettings recording,
        StepSettings steps,
        MembershipSettings membership) {
    /** Resolves a job's settings: {@code overrides}, then system properties, then files. */
    public static Config load(Config overrides, ClassLoader classLoader) {
        Config resolved = overrides
                .withFallback(ConfigFactory.defaultOverrides(classLoader))
                .withFallback(ConfigFactory.defaultApplication(classLoader))
                .withFallback(Defaults.of(classLoader))
                .resolve();
        return SettingsCheck.checked(resolved, classLoader);
    }

    /** Reads resolved settings, and throws {@link ConfigException} for a wrong one. */
    public static Settings of(Config config) {
        int nodes = config.getInt("tempo.nodes");
        String transport = config.getString("tempo.transport");
        MembershipSettings membership = MembershipSettings.of(config);
        return new Settings(
                nodes,
                transport.equals("auto") ? (membership.maxNodes() == 1 ? "local" : "pekko") : transport,
                config.getDuration("tempo.stop-timeout"),
                config.getDuration("tempo.cluster.leave-timeout"),
                config.getInt("tempo.tree-fan-out"),
                Math.toIntExact(config.getBytes("tempo.limits.message-size")),
                config.getInt("tempo.limits.nesting-depth"),
                config.getString("tempo.limits.unread-bytes").equals("auto")
                        ? Runtime.getRuntime().maxMemory() / 2
                        : config.getBytes("tempo.limits.unread-bytes"),
                config.getDuration("tempo.limits.send-delay"),
                config.getInt("tempo.limits.array-size"),
                config.getBoolean("tempo.deadlock-detection"),
                config.getBoolean("tempo.jmx"),
                config.getString("tempo.messages").equals("slf4j"),
                RecordingSettings.of(config),
                StepSettings.of(config),
                membership);
    }
}
