package io.tempo.pekko.internal.config;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigException;
import com.typesafe.config.ConfigFactory;
import com.typesafe.config.ConfigParseOptions;
import com.typesafe.config.ConfigRenderOptions;
import com.typesafe.config.ConfigValueFactory;
import io.tempo.Tempo;
import io.tempo.spi.Admissions;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** The settings under {@code tempo.cluster}, checked once. {@code reference.conf} explains each. */
public final class ClusterSettings {
    private static final String PREFIX = "tempo.cluster.";

    public final Config config;
    public final int nodes;

    /** The most nodes that can be alive at the same time. */
    public final int maxNodes;
    /** Whether frames take the direct link, and not Artery. */
    public final boolean isDirect;

    /** Whether Artery takes over where no direct connection can be made. */
    public final boolean fallsBackOnArtery;

    /** Whether the nodes form a Pekko cluster. If not, node 0 starts them all and watches their processes. */
    public final boolean usesPekko;

    public final List<String> jvmOptions;
    public final Duration joinTimeout;
    public final Duration failureTimeout;

    /** Null when node 0 starts the other nodes itself. */
    public final @Nullable Endpoint seed;

    /** The index that this node asks for, or 0. A worker that asks for none gets the lowest that is free. */
    public final int index;

    public final boolean isWorker;
    final int port;
    final int dataPort;
    final boolean isNetworkTrusted;
    public final @Nullable TlsFiles tls;
    public final String logLevel;

    /** Throws {@link ConfigException} for a wrong setting. */
    public ClusterSettings(Config config) {
        this(config, false);
    }

    /** Reads the settings of a node that is a worker even if it has no index. */
    public static ClusterSettings ofWorker(Config config) {
        return new ClusterSettings(config, true);
    }

    private ClusterSettings(Config config, boolean isKnownAsWorker) {
        this.config = config;
        nodes = config.getInt("tempo.nodes");
        jvmOptions = config.getStringList(PREFIX + "jvm-options");
        joinTimeout = durationFrom("join-timeout", Duration.ofSeconds(1));
        failureTimeout = durationFrom("failure-timeout", Duration.ofSeconds(3));
        seed = text("seed").isEmpty() ? null : address("seed", Hosts::endpoint);
        index = wholeNumberUpTo("index", Integer.MAX_VALUE);
        isWorker = isKnownAsWorker || index != 0;
        maxNodes = Admissions.maxNodes(config);
        port = wholeNumberUpTo("port", Hosts.MAX_PORT);
        dataPort = wholeNumberUpTo("data-port", Hosts.MAX_PORT);
        isNetworkTrusted = config.getBoolean(PREFIX + "trusted-network");
        logLevel = oneOf("log-level", "off", "error", "warning", "info", "debug");
        String link = oneOf("link", "auto", "artery", "direct");

        tls = TlsFiles.areNamed(this) ? TlsFiles.checked(this) : null;
        isDirect = !link.equals("artery");
        fallsBackOnArtery = tls != null && link.equals("auto");
        usesPekko = oneOf("membership", "auto", "pekko").equals("pekko") || seed != null || tls != null || !isDirect;
    }

    /** Returns the settings of a job that begins with {@code count} nodes, and may grow as far as this one. */
    public ClusterSettings withNodes(int count) {
        return count == nodes
                ? this
                : new ClusterSettings(
                        config.withValue("tempo.nodes", ConfigValueFactory.fromAnyRef(count))
                                .withValue(PREFIX + "max-nodes", ConfigValueFactory.fromAnyRef(maxNodes)),
                        isWorker);
    }

    /** Returns all of the job's settings as text, which another node reads with {@link #parse}. */
    public String rendered() {
        return config.root().render(ConfigRenderOptions.concise());
    }

    /** As {@link #rendered}, for a worker on node 0's own host, which cannot listen at node 0's ports. */
    public String renderedForLocalWorker() {
        Config own = seed == null
                ? config
                : ConfigFactory.parseString("tempo.cluster { host = \"\", port = 0, data-port = 0 }")
                        .withFallback(config);
        return own.root().render(ConfigRenderOptions.concise());
    }

    public static Config parse(String rendered) {
        return ConfigFactory.parseString(
                rendered, ConfigParseOptions.defaults().setOriginDescription("the settings of node 0"));
    }

    /** Tells the user of a problem that the job can live with, by the route that {@code tempo.messages} picks. */
    public void warn(String message) {
        if (config.getString("tempo.messages").equalsIgnoreCase("slf4j")) {
            LoggerFactory.getLogger(Tempo.class).warn(message);
        } else {
            System.err.println(message);
        }
    }

    public ConfigException bad(String key, String problem) {
        return new ConfigException.BadValue(config.getValue(PREFIX + key).origin(), PREFIX + key, problem);
    }

    String text(String key) {
        return config.getString(PREFIX + key);
    }

    Path file(String key) {
        Path file = Path.of(text(key));
        if (!Files.isReadable(file) || Files.isDirectory(file)) {
            throw bad(key, "it must name a readable file, and \"" + file + "\" is none.");
        }
        return file;
    }

    public static String describe(Duration duration) {
        return duration.toMillisPart() == 0 ? duration.toSeconds() + " s" : duration.toMillis() + " ms";
    }

    private String oneOf(String key, String... choices) {
        String choice = text(key).toLowerCase(Locale.ROOT);
        if (!List.of(choices).contains(choice)) {
            throw bad(key, "it must be one of " + String.join(", ", choices) + ", and is \"" + text(key) + "\".");
        }
        return choice;
    }

    private Duration durationFrom(String key, Duration least) {
        Duration duration = config.getDuration(PREFIX + key);
        if (duration.compareTo(least) < 0 || duration.compareTo(Duration.ofDays(30)) > 0) {
            throw bad(key, "it must be from " + describe(least) + " to 30 days, and is " + describe(duration) + ".");
        }
        return duration;
    }

    private int wholeNumberUpTo(String key, int most) {
        double number = config.getDouble(PREFIX + key);
        if (number < 0 || number > most || number != Math.rint(number)) {
            throw bad(key, "it must be a whole number from 0 to " + most + ", and is " + text(key) + ".");
        }
        return (int) number;
    }

    /** Reads a setting with a method of {@link Hosts}. */
    <T> T address(String key, Function<String, T> parser) {
        try {
            return parser.apply(text(key));
        } catch (IllegalArgumentException e) {
            throw bad(key, e.getMessage() + ", and is \"" + text(key) + "\".");
        }
    }
}
