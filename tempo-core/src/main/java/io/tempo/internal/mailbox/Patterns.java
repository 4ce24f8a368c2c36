package io.tempo.internal.mailbox;

import static java.util.Objects.requireNonNull;

import io.tempo.ChareProxy;
import io.tempo.Match;
import io.tempo.Tag;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Every {@link Match} in one form: a list of alternatives. */
public sealed class Patterns<T extends @Nullable Object> implements Match<T> {
    final Pattern[] alternatives;

    private Patterns(Pattern... alternatives) {
        this.alternatives = alternatives;
    }

    /**
     * A match of which some alternatives want the least key. It is a subclass because checkpoints hold the fields of {@link
     * Patterns} and {@link Pattern}, so those cannot gain one.
     */
    private static final class ByKey<T extends @Nullable Object> extends Patterns<T> {
        /** Has a bit for each such alternative. It is never changed. */
        private final BitSet lowest;

        ByKey(Pattern[] alternatives, BitSet lowest) {
            super(alternatives);
            this.lowest = lowest;
        }
    }

    /** Tells whether a message can overtake an older one that also matches. */
    final boolean ordersByKey() {
        return this instanceof ByKey;
    }

    final boolean wantsLowestKey(int alternative) {
        return this instanceof ByKey<?> byKey && byKey.lowest.get(alternative);
    }

    /** Returns {@code lowest}, or a new set if that is null, with the given bit set. */
    private static BitSet with(@Nullable BitSet lowest, int alternative) {
        BitSet bits = lowest != null ? lowest : new BitSet();
        bits.set(alternative);
        return bits;
    }

    private static <T extends @Nullable Object> Patterns<T> create(Pattern[] alternatives, @Nullable BitSet lowest) {
        return lowest == null ? new Patterns<>(alternatives) : new ByKey<>(alternatives, lowest);
    }

    public static <T extends @Nullable Object> Patterns<T> lowestKey(String name) {
        return create(new Pattern[] {new Pattern(null, name, null)}, with(null, 0));
    }

    public static Patterns<?> any() {
        return new Patterns<>(new Pattern(null, null, null));
    }

    public static <T extends @Nullable Object> Patterns<T> anyKey(String name) {
        return new Patterns<>(new Pattern(null, name, null));
    }

    public static <T extends @Nullable Object> Patterns<T> anyOf(Match<?>... matches) {
        if (matches.length == 0) {
            throw new IllegalArgumentException("anyOf needs at least one match, or no message could ever fit it.");
        }
        List<Pattern> all = new ArrayList<>();
        BitSet lowest = null;
        for (Match<?> match : matches) {
            Patterns<?> patterns = of(match);
            for (int at = 0; at < patterns.alternatives.length; at++) {
                lowest = patterns.wantsLowestKey(at) ? with(lowest, all.size()) : lowest;
                all.add(patterns.alternatives[at]);
            }
        }
        return create(all.toArray(new Pattern[0]), lowest);
    }

    public static <T extends @Nullable Object> Patterns<T> of(Match<T> match) {
        if (match instanceof Tag<T> tag) {
            return new Patterns<>(new Pattern(tag, null, null));
        }
        if (match instanceof Patterns<T> patterns) {
            return patterns;
        }
        throw new IllegalArgumentException("A match comes from Tag or Match, and cannot be a "
                + requireNonNull(match, "match").getClass().getName() + ".");
    }

    @Override
    public Patterns<T> from(ChareProxy source) {
        requireNonNull(source, "source");
        Pattern[] narrowed = new Pattern[alternatives.length];
        int count = 0;
        BitSet lowest = null;
        for (int at = 0; at < alternatives.length; at++) {
            Pattern pattern = alternatives[at];
            if (pattern.source() == null || source.equals(pattern.source())) {
                lowest = wantsLowestKey(at) ? with(lowest, count) : lowest;
                narrowed[count++] = new Pattern(pattern.tag(), pattern.name(), source);
            }
        }
        if (count == 0) {
            throw new IllegalArgumentException("No message can be " + this + " and also from " + source + ".");
        }
        return create(count == narrowed.length ? narrowed : Arrays.copyOf(narrowed, count), lowest);
    }

    public boolean matches(Envelope envelope) {
        for (Pattern pattern : alternatives) {
            if (pattern.matches(envelope)) {
                return true;
            }
        }
        return false;
    }

    /** Returns the number of the first alternative that matches. One must. */
    final int firstMatching(Envelope envelope) {
        int at = 0;
        while (!alternatives[at].matches(envelope)) {
            at++;
        }
        return at;
    }

    /** Returns the tag names that it matches. Reports use them to group waits that differ only in key or source. */
    public String names() {
        return Arrays.stream(alternatives)
                .map(pattern -> String.valueOf(pattern.anyName()))
                .collect(Collectors.joining(" "));
    }

    /** Returns the tag name if there is exactly one alternative and it has a name, and otherwise null. */
    public @Nullable String soleName() {
        return alternatives.length == 1 ? alternatives[0].anyName() : null;
    }

    /** Returns a hint for a deadlock report if the message almost matches, and otherwise null. */
    public @Nullable String nearMiss(Envelope envelope) {
        for (Pattern pattern : alternatives) {
            boolean isSource = pattern.source() == null || pattern.source().equals(envelope.source);
            if (pattern.matches(envelope)) {
                return "It was sent to another of this chare's addresses, which split made.";
            } else if (envelope.tag.name().equals(pattern.anyName())) {
                return isSource
                        ? "Do the send and the receive use the same key?"
                        : "Does the receive name the right source?";
            } else if (isSource) {
                return "Do the send and the receive use the same tag?";
            }
        }
        return null;
    }

    /** Returns the only chares that can send a match, or nothing if any chare can. */
    public List<ChareProxy> senders() {
        if (alternatives.length == 1) {
            ChareProxy source = alternatives[0].source();
            return source == null ? List.of() : List.of(source);
        }
        Set<ChareProxy> senders = new LinkedHashSet<>();
        for (Pattern pattern : alternatives) {
            if (pattern.source() == null) {
                return List.of();
            }
            senders.add(pattern.source());
        }
        return List.copyOf(senders);
    }

    @Override
    public String toString() {
        return IntStream.range(0, alternatives.length)
                .mapToObj(at -> alternatives[at].describe(wantsLowestKey(at) ? "lowest key" : "any key"))
                .collect(Collectors.joining(" or "));
    }
}
