package io.tempo.internal.mailbox;

import static java.util.Objects.requireNonNull;

import io.tempo.ChareProxy;
import io.tempo.Match;
import io.tempo.Tag;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Every {@link Match} in one form: a list of alternatives. */
public final class Patterns<T extends @Nullable Object> implements Match<T> {
    final Pattern[] alternatives;

    private Patterns(Pattern... alternatives) {
        this.alternatives = alternatives;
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
        for (Match<?> match : matches) {
            Collections.addAll(all, of(match).alternatives);
        }
        return new Patterns<>(all.toArray(new Pattern[0]));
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
        for (Pattern pattern : alternatives) {
            if (pattern.source() == null || source.equals(pattern.source())) {
                narrowed[count++] = new Pattern(pattern.tag(), pattern.name(), source);
            }
        }
        if (count == 0) {
            throw new IllegalArgumentException("No message can be " + this + " and also from " + source + ".");
        }
        return new Patterns<>(count == narrowed.length ? narrowed : Arrays.copyOf(narrowed, count));
    }

    public boolean matches(Envelope envelope) {
        for (Pattern pattern : alternatives) {
            if (pattern.matches(envelope)) {
                return true;
            }
        }
        return false;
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
        return Arrays.stream(alternatives).map(Pattern::toString).collect(Collectors.joining(" or "));
    }
}
