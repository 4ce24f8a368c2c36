package io.tempo.internal.actor;

import io.tempo.internal.job.Failure;
import java.util.List;
import java.util.function.LongPredicate;

/** Some calls that were waiting for their replies at one moment. */
public final class OpenCalls {
    private final List<PendingCall> calls;

    OpenCalls(List<PendingCall> calls) {
        this.calls = calls;
    }

    /** Tells whether each has been sent by now, or has been given up. */
    public boolean areSent() {
        return calls.stream().allMatch(call -> call.isSent || call.done.hasFired());
    }

    /** Makes those that are still open throw, except the ones whose tickets {@code isOwed} accepts. */
    public void failUnless(LongPredicate isOwed, Failure loss) {
        calls.stream().filter(call -> !isOwed.test(call.ticket)).forEach(call -> call.failByLoss(loss));
    }
}
