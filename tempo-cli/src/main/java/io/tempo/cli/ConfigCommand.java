package io.tempo.cli;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigFactory;
import com.typesafe.config.ConfigList;
import com.typesafe.config.ConfigRenderOptions;
import com.typesafe.config.ConfigUtil;
import com.typesafe.config.ConfigValue;
import io.tempo.internal.settings.Origins;
import java.io.IOException;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;

/** Prints all of Tempo's settings, and any others that the user has set, one a line. */
@Command(name = "config", description = "Prints the effective settings and where each came from.")
final class ConfigCommand implements Callable<Integer> {
    private static final Pattern SECRET = Pattern.compile(
            "secret(?!.?file)|passw|passphrase|token|credential|(api|access|private).?key", Pattern.CASE_INSENSITIVE);

    @Mixin
    private JobOptions job = new JobOptions();

    @Mixin
    private ClassPathOption classPath = new ClassPathOption();

    @Override
    public Integer call() throws IOException {
        ClassLoader loader = ClassPathOption.install(classPath.entries());
        Config settings = job.apply(loader);
        Config shown = settings.withOnlyPath("tempo");
        for (Map.Entry<String, ConfigValue> own :
                ConfigFactory.defaultApplication(loader).entrySet()) {
            shown = shown.withFallback(settings.withOnlyPath(own.getKey()));
        }
        for (String property : job.propertyNames()) {
            shown = shown.withFallback(settings.withOnlyPath(ConfigUtil.joinPath(property.split("\\.", -1))));
        }
        Map<String, ConfigValue> sorted = new TreeMap<>();
        shown.entrySet().forEach(entry -> sorted.put(entry.getKey(), entry.getValue()));
        sorted.forEach(
                (key, value) -> System.out.printf("%-56s # %s%n", key + " = " + render(key, value), Origins.of(value)));
        return ExitCode.OK;
    }

    /** A list can hide a secret under a harmless key, as in a JVM option that sets a password. So can a JDBC address. */
    private static String render(String key, ConfigValue value) {
        String text = value.render(ConfigRenderOptions.concise());
        boolean isAddress = key.equals("tempo.store.url");
        boolean secret = SECRET.matcher(value instanceof ConfigList || isAddress ? key + text : key)
                        .find()
                || (isAddress && text.contains("@"));
        return secret && !value.unwrapped().equals("") ? "\"********\"" : text;
    }
}
