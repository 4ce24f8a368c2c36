package io.tempo.internal.testing;

import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/** Code that a test runs on a strand because it may wait, and what has come of it. */
public final class BlockingCall<T extends @Nullable Object> {
    private final Callable<T> code;
    private boolean isDone;
    private @Nullable T result;
    private @Nullable Throwable thrown;

    BlockingCall(Callable<T> code) {
        this.code = code;
    }

    void run() {
        try {
            result = code.call();
        } catch (Throwable e) {
            thrown = e;
        }
        isDone = true;
    }

    /** Throws what the code threw, as the body of a chare would. */
    void runAndRethrow() throws Exception {
        run();
        if (thrown instanceof Error error) {
            throw error;
        }
        if (thrown instanceof Exception exception) {
            throw exception;
        }
    }

    public boolean isWaiting() {
        return !isDone;
    }

    /** Tells whether the code has returned. If it threw, this fails the test. */
    public boolean hasReturned() {
        if (thrown != null) {
            throw new AssertionError("The call threw.", thrown);
        }
        return isDone;
    }

    /** Fails the test unless the code has returned. */
    public @Nullable T result() {
        if (!hasReturned()) {
            throw new AssertionError("The call still waits.");
        }
        return result;
    }

    /** Fails the test unless the code has thrown. */
    public Throwable thrown() {
        if (thrown == null) {
            throw new AssertionError(isDone ? "The call returned " + result + "." : "The call still waits.");
        }
        return thrown;
    }
}
