package io.tempo.internal.settings;

import com.typesafe.config.Config;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The ways in which nodes can carry out a collective, as the settings name them. */
public enum Algorithm {
    AUTO,
    DISSEMINATION,
    BINOMIAL,
    CHAIN,
    BINARY_TREE,
    RECURSIVE_DOUBLING,
    RECURSIVE_HALVING,
    PAIRWISE,
    DIRECT,
    BRUCK,
    RING,
    ALLGATHER;

    public static final String SECTION = "tempo.collectives.";

    /** The algorithms that each key under {@link #SECTION} can force. */
    public static final Map<String, List<Algorithm>> CHOICES = Map.of(
            "barrier", List.of(DISSEMINATION, BINOMIAL),
            "bcast", List.of(BINOMIAL, CHAIN, BINARY_TREE),
            "reduce", List.of(BINOMIAL, DIRECT),
            "allreduce", List.of(RECURSIVE_DOUBLING, BINOMIAL, PAIRWISE, RECURSIVE_HALVING),
            "scan", List.of(RECURSIVE_DOUBLING, ALLGATHER),
            "gather", List.of(BINOMIAL, DIRECT),
            "scatter", List.of(BINOMIAL, DIRECT),
            "allgather", List.of(BRUCK, RING),
            "alltoall", List.of(PAIRWISE, BRUCK),
            "reduce-scatter", List.of(PAIRWISE, BRUCK, RECURSIVE_HALVING));

    /** Reads a collective's key from checked settings. */
    public static Algorithm forced(Config config, String collective) {
        return valueOf(
                config.getString(SECTION + collective).toUpperCase(Locale.ROOT).replace('-', '_'));
    }

    /** Returns the rule for a key, or null if it is no collective's. */
    static @Nullable Rule ruleFor(String path) {
        List<Algorithm> choices = path.startsWith(SECTION) ? CHOICES.get(path.substring(SECTION.length())) : null;
        return choices == null
                ? null
                : Rule.oneOf(Stream.concat(Stream.of(AUTO), choices.stream())
                        .map(Algorithm::toString)
                        .toList());
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
