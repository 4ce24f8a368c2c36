package io.tempo.cli;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigFactory;
import com.typesafe.config.ConfigParseOptions;
import io.tempo.internal.settings.Origins;
import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Reads the file of {@code --config}, and reports the mistakes that Typesafe Config would silently ignore. */
final class SettingsFile {
    private SettingsFile() {}

    static Config parse(Path file) {
        String text = text(file);
        if (text.contains("\r") && !text.contains("\n")) {
            throw new UsageException(file + ": its lines end in CR alone. Save the file with LF or CRLF.");
        }
        // Parses the file and not the text read above, so that includes are found relative to the file.
        Config settings = ConfigFactory.parseFile(
                file.toFile(), ConfigParseOptions.defaults().setAllowMissing(false));
        if (!settings.root().containsKey("tempo")) {
            warnOfKeysOutsideTheSection(settings);
        }
        return settings;
    }

    private static String text(Path file) {
        if (!Files.isRegularFile(file)) {
            throw new UsageException(file + ": no such settings file.");
        }
        try {
            return Files.readString(file);
        } catch (CharacterCodingException e) {
            throw new UsageException(file + ": not UTF-8 text. Save the file as UTF-8.");
        } catch (IOException e) {
            throw new UsageException(file + ": cannot be read: " + e);
        }
    }

    /** This is only a warning, since a program may have its own setting with the same name. */
    private static void warnOfKeysOutsideTheSection(Config settings) {
        Config known = ConfigFactory.defaultReference().getConfig("tempo");
        for (var entry : settings.entrySet()) {
            if (known.hasPath(entry.getKey())) {
                System.err.printf(
                        "%s: warning: Tempo does not read %2$s. Did you mean tempo.%2$s?%n",
                        Origins.of(entry.getValue()), entry.getKey());
            }
        }
    }
}
