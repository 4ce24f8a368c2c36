package io.tempo.internal.settings;

import static java.util.Map.entry;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigException;
import com.typesafe.config.ConfigObject;
import com.typesafe.config.ConfigRenderOptions;
import com.typesafe.config.ConfigResolveOptions;
import com.typesafe.config.ConfigUtil;
import com.typesafe.config.ConfigValue;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;

/**
 * Refuses the mistakes that Typesafe Config lets pass: a key that nothing reads, and a value that would be cut to fit.
 *
 * <p>The {@code reference.conf} files on the class path are the schema. They name the keys, and each default shows what
 * kind of value its key takes. A section whose default is empty takes any keys.
 */
public final class SettingsCheck {
    private static final String ROOT = "tempo";

    /**
     * Without the Pekko adapter, which defines most of this section, its unknown keys are accepted. So one settings file
     * serves a program both with and without the adapter.
     */
    private static final String ADAPTER_SECTION = "tempo.cluster";

    private static final String KEY_OF_ADAPTER = "port";

    private static final Map<String, Rule> NARROWER_RULES = Map.ofEntries(
            entry("tempo.nodes", Rule.wholeNumber(1, Integer.MAX_VALUE)),
            entry("tempo.cluster.max-nodes", Rule.autoOr(Rule.wholeNumber(1, Integer.MAX_VALUE))),
            entry("tempo.cluster.on-worker-loss", Rule.oneOf(List.of("fail", "continue"))),
            entry("tempo.tree-fan-out", Rule.wholeNumber(1, 1 << 20)),
            entry("tempo.messages", Rule.oneOf(List.of("stderr", "slf4j"))),
            entry("tempo.transport", Rule.oneOf(List.of("auto", "local", "pekko", "simulated"))),
            entry("tempo.limits.message-size", Rule.sizeUpTo(2000)),
            entry("tempo.collectives.segment-size", Rule.autoOrSizeUpTo(1024)),
            entry("tempo.limits.unread-bytes", Rule.autoOrSizeUpTo(1 << 24)),
            entry("tempo.checkpoint.every-steps", Rule.wholeNumber(0, Long.MAX_VALUE)),
            entry("tempo.checkpoint.on-changed-send", Rule.oneOf(List.of("auto", "fail", "warn"))),
            entry("tempo.balance.threshold", Rule.numberBetween(0, 1)),
            entry("tempo.trace.max-events", Rule.wholeNumber(1, 30_000_000)),
            entry("tempo.simulation.cores", Rule.wholeNumber(1, 1 << 16)),
            entry("tempo.simulation.computing", Rule.oneOf(List.of("declared", "measured"))),
            entry("tempo.simulation.bandwidth", Rule.bandwidth()),
            entry("tempo.simulation.latency", Rule.durationUpToAnHour()),
            entry("tempo.simulation.jitter", Rule.durationUpToAnHour()),
            entry("tempo.simulation.overhead", Rule.durationUpToAnHour()),
            entry("tempo.simulation.frame-loss", Rule.numberBetween(0, 0.5)),
            entry("tempo.simulation.resets", Rule.numberBetween(0, 0.5)),
            entry("tempo.simulation.test-seeds", Rule.wholeNumber(0, Integer.MAX_VALUE)),
            entry("tempo.limits.array-size", Rule.wholeNumber(1, 1 << 30)),
            entry("tempo.limits.nesting-depth", Rule.wholeNumber(1, Integer.MAX_VALUE)));

    private final Config config;
    private final Config defaults;
    private final List<String> problems = new ArrayList<>();

    private SettingsCheck(Config config, ClassLoader classLoader) {
        this.config = config;
        // Environment variables are left out, since one would turn a default of any type into text.
        defaults = Defaults.of(classLoader)
                .withFallback(config.withoutPath(ROOT))
                .resolve(ConfigResolveOptions.noSystem().setAllowUnresolved(true))
                .withOnlyPath(ROOT);
    }

    /**
     * Returns the resolved {@code config} if all is well with it.
     *
     * @throws ConfigException with a line for each mistake, which says where it was made
     */
    public static Config checked(Config config, ClassLoader classLoader) {
        SettingsCheck check = new SettingsCheck(config, classLoader);
        config.root().forEach(check::checkTopLevelKey);
        if (check.problems.isEmpty()) {
            check.checkTransportFitsNodes();
            check.checkCheckpointsHaveAFolder();
        }
        if (!check.problems.isEmpty()) {
            throw new ConfigException.Generic(String.join(System.lineSeparator(), check.problems));
        }
        return config;
    }

    private void checkTransportFitsNodes() {
        int nodes = config.getInt("tempo.nodes");
        if (nodes > 1 && config.getString("tempo.transport").equals("local")) {
            String allowed = "auto, pekko or simulated when tempo.nodes is " + nodes;
            reportWrongValue("tempo.transport", config.getValue("tempo.transport"), allowed);
        }
    }

    /**
     * Refuses a checkpoint interval with no folder. Otherwise the user would believe that checkpoints are being saved.
     */
    private void checkCheckpointsHaveAFolder() {
        for (String path : List.of("tempo.checkpoint.every-steps", "tempo.checkpoint.period")) {
            boolean isAskedFor = !config.getString(path).equals(defaults.getString(path))
                    && !config.getDuration(path).isZero();
            if (isAskedFor && config.getString("tempo.checkpoint.directory").isEmpty()) {
                report(config.getValue(path), path + " needs tempo.checkpoint.directory, which is not set.");
            }
        }
    }

    private void checkTopLevelKey(String key, ConfigValue value) {
        if (key.equals(ROOT)) {
            checkKnown(ROOT, value, defaults.getValue(ROOT));
        } else if (key.indexOf('\0') >= 0) {
            report(value, "a key holds NUL characters, as in a UTF-16 file. Save the file as UTF-8.");
        } else if (key.equalsIgnoreCase(ROOT) && value instanceof ConfigObject) {
            report(value, "unknown section " + key + ". Did you mean " + ROOT + "?");
        }
    }

    private void checkKnown(String path, ConfigValue value, ConfigValue byDefault) {
        if (!(byDefault instanceof ConfigObject knownSection)) {
            Rule rule = NARROWER_RULES.getOrDefault(
                    path, Objects.requireNonNullElseGet(Algorithm.ruleFor(path), () -> Rule.like(defaults, path)));
            if (!rule.accepts(config, path)) {
                reportWrongValue(path, value, rule.allowed());
            }
        } else if (!(value instanceof ConfigObject section)) {
            reportWrongValue(path, value, "a section in braces");
        } else if (!knownSection.isEmpty()) {
            checkSection(path, section, knownSection);
        }
    }

    private void checkSection(String sectionPath, ConfigObject section, ConfigObject knownSection) {
        new TreeMap<>(section).forEach((key, value) -> {
            String path = sectionPath + "." + ConfigUtil.joinPath(key);
            ConfigValue byDefault = knownSection.get(key);
            if (byDefault != null) {
                checkKnown(path, value, byDefault);
            } else if (!sectionPath.equals(ADAPTER_SECTION) || knownSection.containsKey(KEY_OF_ADAPTER)) {
                reportUnknown(path, value);
            }
        });
    }

    private void reportUnknown(String path, ConfigValue value) {
        if (value instanceof ConfigObject section && !section.isEmpty()) {
            new TreeMap<>(section).forEach((key, inner) -> reportUnknown(path + "." + ConfigUtil.joinPath(key), inner));
        } else {
            List<String> known =
                    defaults.entrySet().stream().map(Map.Entry::getKey).toList();
            report(value, "unknown setting " + path + ". Did you mean " + Spelling.nearest(path, known) + "?");
        }
    }

    private void reportWrongValue(String path, ConfigValue value, String allowed) {
        String found = value instanceof ConfigObject ? "a section" : value.render(ConfigRenderOptions.concise());
        report(value, path + " must be " + allowed + ", but is " + found + ".");
    }

    private void report(ConfigValue value, String problem) {
        problems.add(Origins.of(value) + ": " + problem);
    }
}
