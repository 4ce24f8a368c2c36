package io.tempo.internal.settings;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigException;
import com.typesafe.config.ConfigFactory;
import java.util.Map;

/**
 * The {@code reference.conf} files of a program, unresolved. A jar that was made from several keeps only one of them, unless
 * its build has merged them. So Tempo's jars hold a second copy of theirs, under a name that no other jar has.
 */
final class Defaults {
    /** By module: a key that shows that its {@code reference.conf} is there. */
    private static final Map<String, String> KEY_OF_MODULE =
            Map.of("tempo-core", "tempo.tree-fan-out", "pekko-adapter", "tempo.cluster.bind-host");

    private Defaults() {}

    static Config of(ClassLoader classLoader) {
        Config defaults = references(classLoader);
        for (Map.Entry<String, String> module : KEY_OF_MODULE.entrySet()) {
            if (!defaults.hasPath(module.getValue())) {
                defaults = defaults.withFallback(ConfigFactory.parseResources(
                        classLoader, "META-INF/tempo/" + module.getKey() + "/reference.conf"));
            }
        }
        return defaults;
    }

    private static Config references(ClassLoader classLoader) {
        try {
            return ConfigFactory.defaultReferenceUnresolved(classLoader);
        } catch (ConfigException.UnresolvedSubstitution e) {
            if (ConfigFactory.parseResources(classLoader, "reference.conf").hasPath(KEY_OF_MODULE.get("tempo-core"))) {
                throw e;
            }
            // The one file that is left refers to a lost one, as that of pekko-remote does.
            return ConfigFactory.empty();
        }
    }
}
