package io.tempo.internal.settings;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigException;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.Collection;
import java.util.function.BiFunction;
import java.util.function.BiPredicate;

/**
 * The values that one setting takes.
 *
 * @param allowed completes the sentence "it must be ..."
 * @param test tells whether the value at a path is allowed. It may throw instead of returning false
 */
record Rule(String allowed, BiPredicate<Config, String> test) {
    private static final Rule ANYTHING = new Rule("anything", (config, path) -> true);
    private static final Rule TEXT = readable("text", Config::getString);
    private static final Rule SWITCH = readable("true or false", Config::getBoolean);
    private static final Rule LIST = readable("a list in square brackets, in a settings file", Config::getList);
    private static final Rule NUMBER = readable("a number", Config::getDouble);
    private static final Rule WHOLE_NUMBER = readable("a whole number", Rule::exactLong);
    private static final Rule SIZE = readable("a size such as 512KiB or 64MiB", Config::getBytes);
    private static final Rule DURATION = new Rule(
            "a duration of 0 or more, such as 250ms, 5s or 2m",
            (config, path) -> !config.getDuration(path).isNegative());

    /** Returns the rule for values of the same kind as the default. */
    static Rule like(Config defaults, String path) {
        if (defaults.getIsNull(path)) {
            return ANYTHING;
        }
        return switch (defaults.getValue(path).valueType()) {
            case BOOLEAN -> SWITCH;
            case LIST -> LIST;
            case NUMBER -> defaults.getString(path).contains(".") ? NUMBER : WHOLE_NUMBER;
            case STRING -> DURATION.accepts(defaults, path) ? DURATION : SIZE.accepts(defaults, path) ? SIZE : TEXT;
            case OBJECT, NULL -> ANYTHING;
        };
    }

    static Rule wholeNumber(long least, long greatest) {
        return between("a whole number from " + least + " to " + greatest, Rule::exactLong, least, greatest);
    }

    static Rule numberBetween(double least, double greatest) {
        return new Rule(
                "a number from " + least + " to " + greatest,
                (config, path) -> least <= config.getDouble(path) && config.getDouble(path) <= greatest);
    }

    static Rule autoOrSizeUpTo(int mebibytes) {
        return autoOr(sizeUpTo(mebibytes));
    }

    static Rule autoOr(Rule other) {
        return new Rule(
                "auto or " + other.allowed,
                (config, path) -> config.getString(path).equals("auto") || other.accepts(config, path));
    }

    static Rule sizeUpTo(long mebibytes) {
        return between(SIZE.allowed + ", from 1B to " + mebibytes + "MiB", Config::getBytes, 1, mebibytes << 20);
    }

    static Rule bandwidth() {
        return between("a size from 10kB to 10TB", Config::getBytes, 10_000, 10_000_000_000_000L);
    }

    static Rule durationUpToAnHour() {
        return between(
                "a duration from 0 to 1h, such as 20us",
                (config, path) -> config.getDuration(path).toNanos(),
                0,
                Duration.ofHours(1).toNanos());
    }

    static Rule oneOf(Collection<String> words) {
        return new Rule("one of " + String.join(", ", words), (config, path) -> words.contains(config.getString(path)));
    }

    boolean accepts(Config config, String path) {
        try {
            return test.test(config, path);
        } catch (ConfigException | ArithmeticException | IllegalArgumentException unreadable) {
            return false;
        }
    }

    private static Rule readable(String allowed, BiFunction<Config, String, Object> reader) {
        return new Rule(allowed, (config, path) -> reader.apply(config, path) != null);
    }

    private static Rule between(String allowed, BiFunction<Config, String, Long> reader, long least, long greatest) {
        return new Rule(allowed, (config, path) -> {
            long value = reader.apply(config, path);
            return least <= value && value <= greatest;
        });
    }

    /** Reads a whole number, and throws for a fraction. {@link Config#getLong} would turn 1.9 into 1. */
    private static long exactLong(Config config, String path) {
        return new BigDecimal(config.getString(path)).longValueExact();
    }
}
