package io.tempo.internal.codec;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Encodes one throwable that cannot be copied as it is. Each field that cannot be copied is written as null, also in
 * its causes and suppressed exceptions. An exception that still cannot be rebuilt is replaced by a
 * {@link StandInException}.
 */
final class FailureCodec {
    private final Supplier<GraphCodec> codecs;
    private final IdentityHashMap<Object, Boolean> canBeCopied = new IdentityHashMap<>();

    /** Each trial takes a new codec, since one that has thrown is of no use. */
    FailureCodec(Supplier<GraphCodec> codecs) {
        this.codecs = codecs;
    }

    byte[] encode(byte prefix, Throwable failure) {
        return codecs.get().withExceptionParts(this::kept).encode(prefix, failure);
    }

    /** Returns what is written for a field of an exception. */
    private @Nullable Object kept(Object part) {
        if (part instanceof Throwable thrown) {
            return passesTrial(thrown) ? thrown : StandInException.of(thrown);
        }
        if (part instanceof ArrayList<?> suppressed
                && holdsOnlyExceptions(part)
                && !suppressed.stream().allMatch(this::passesTrial)) {
            return new ArrayList<>(suppressed.stream().map(this::kept).toList());
        }
        return holdsOnlyExceptions(part) || passesTrial(part) ? part : null;
    }

    /**
     * As {@link #kept}, during the trial copy of an exception. It leaves out nested exceptions, which get their own
     * trials.
     */
    private @Nullable Object keptInTrial(Object part) {
        return part instanceof Throwable || holdsOnlyExceptions(part) || !passesTrial(part) ? null : part;
    }

    private static boolean holdsOnlyExceptions(Object part) {
        Collection<?> elements =
                part instanceof Object[] array ? Arrays.asList(array) : part instanceof List<?> list ? list : List.of();
        return !elements.isEmpty() && elements.stream().allMatch(Throwable.class::isInstance);
    }

    private boolean passesTrial(Object part) {
        // Assume success for now, so that a part that refers back to itself does not start another trial.
        Boolean known = canBeCopied.putIfAbsent(part, true);
        if (known != null) {
            return known;
        }
        Function<Object, @Nullable Object> parts = this::keptInTrial;
        try {
            GraphCodec codec = codecs.get().withExceptionParts(parts);
            codec.decode(codec.encode((byte) 0, part), 1);
            return true;
        } catch (RuntimeException cannotBeCopied) {
            canBeCopied.put(part, false);
            return false;
        }
    }
}
