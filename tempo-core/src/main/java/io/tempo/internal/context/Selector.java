package io.tempo.internal.context;

import static java.util.Objects.requireNonNull;

import io.tempo.Match;
import io.tempo.Select;
import io.tempo.internal.codec.value.NodeBound;
import io.tempo.internal.mailbox.Envelope;
import io.tempo.internal.mailbox.Patterns;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Implements {@link Select}: it collects the cases, receives a message that matches one, and runs that case's handler.
 */
final class Selector implements Select, NodeBound {
    private final MessagingContext owner;
    private final List<Case<?>> cases = new ArrayList<>();
    private @Nullable Patterns<?> anyCase;
    private @Nullable Silence silence;

    private record Case<T extends @Nullable Object>(Patterns<T> patterns, Select.Handler<T> handler) {
        void handle(MessagingContext owner, Envelope envelope) throws Exception {
            handler.handle(owner.<T>messageOf(envelope));
        }
    }

    private record Silence(Duration length, Select.Action action) {}

    Selector(MessagingContext owner) {
        this.owner = owner;
    }

    @Override
    public <T extends @Nullable Object> Select on(Match<T> match, Select.Handler<T> handler) {
        cases.add(new Case<>(Patterns.of(match), requireNonNull(handler, "handler")));
        anyCase = null;
        return this;
    }

    @Override
    public Select after(Duration length, Select.Action action) {
        if (silence != null) {
            throw new IllegalStateException("A select takes one after(), and this one has it already.");
        }
        silence = new Silence(requireNonNull(length, "silence"), requireNonNull(action, "action"));
        return this;
    }

    @Override
    public void once() throws Exception {
        if (silence == null) {
            if (cases.isEmpty()) {
                throw new IllegalStateException(
                        "A select with no case would wait for ever. Add one with on() or after().");
            }
            dispatch(owner.take(owner.address.context(), anyCase()));
        } else if (cases.isEmpty()) {
            owner.sleep(silence.length);
            silence.action.run();
        } else {
            Envelope envelope = owner.takeWithin(anyCase(), silence.length);
            if (envelope == null) {
                silence.action.run();
            } else {
                dispatch(envelope);
            }
        }
    }

    @Override
    public void until(BooleanSupplier done) throws Exception {
        for (boolean isFirst = true; !done.getAsBoolean(); isFirst = false) {
            if (!isFirst) {
                owner.chare.clearInterrupt();
            }
            once();
        }
    }

    private Patterns<?> anyCase() {
        if (anyCase == null) {
            anyCase = Patterns.anyOf(cases.stream().map(Case::patterns).toArray(Match<?>[]::new));
        }
        return anyCase;
    }

    private void dispatch(Envelope envelope) throws Exception {
        for (Case<?> candidate : cases) {
            if (candidate.patterns.matches(envelope)) {
                candidate.handle(owner, envelope);
                return;
            }
        }
    }

    @Override
    public String copyAdvice() {
        return "A select belongs to the chare that made it: make another there.";
    }
}
