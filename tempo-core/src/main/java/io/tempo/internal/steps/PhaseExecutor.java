package io.tempo.internal.steps;

import static java.util.Objects.requireNonNull;

import io.tempo.internal.checkpoint.DamageException;
import io.tempo.internal.cluster.CombinedRequest;
import io.tempo.internal.cluster.Rpc;
import io.tempo.internal.sync.Signal;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Runs each {@link Phase} that the coordinator sends, and answers with its result or its problem. */
public final class PhaseExecutor {
    private PhaseExecutor() {}

    /** Asks a node to run a phase. */
    public record Run(Phase<?> phase, Phase.Combiner<?> combiner) implements CombinedRequest<Result> {
        @Override
        @SuppressWarnings("unchecked") // The combiner takes the type of answer that the phase gives.
        public Result combine(Result first, Result second) {
            if (first.problem != null || second.problem != null) {
                return first.problem != null ? first : second;
            }
            return new Result(
                    ((Phase.Combiner<Object>) combiner)
                            .apply(requireNonNull(first.answer), requireNonNull(second.answer)),
                    null,
                    false);
        }

        @Override
        public Result answerOfLostNode() {
            return new Result(null, "a node is lost", false);
        }
    }

    /**
     * The result of a phase on one node, or on several.
     *
     * @param problem that of the first node that had one, or null if the phase succeeded
     * @param isDamage whether the problem is a damaged checkpoint, so that an older one is worth trying
     */
    public record Result(@Nullable Object answer, @Nullable String problem, boolean isDamage) {}

    public static void register(Rpc rpc, BackgroundTask.Starter tasks, StepParticipants participants) {
        rpc.onRequest(Run.class, request -> {
            Signal<Result> result = new Signal<>();
            tasks.start("step phase", task -> result.fire(attempt(request.phase, participants, task)));
            return result;
        });
    }

    private static Result attempt(Phase<?> phase, StepParticipants participants, BackgroundTask task) {
        try {
            return new Result(phase.run(participants, task), null, false);
        } catch (IOException | RuntimeException | Error e) {
            return new Result(null, ErrorText.describeOn(task.node, e), e instanceof DamageException);
        }
    }
}
