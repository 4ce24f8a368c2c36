package io.tempo.internal.codec;

/**
 * Replaces a throwable from another node that cannot be rebuilt here. It has the original's class name, message and
 * stack trace. Checkpoints hold this class's name.
 */
final class StandInException extends RuntimeException {
    private static final long serialVersionUID = 1;
    private static final int MAX_CAUSES = 20;

    private StandInException(Throwable original, int causesLeft) {
        super(describe(original));
        setStackTrace(original.getStackTrace());
        if (original.getCause() != null && causesLeft > 0) {
            initCause(new StandInException(original.getCause(), causesLeft - 1));
        }
    }

    private static String describe(Throwable original) {
        try {
            return original.getClass().getName() + (original.getMessage() == null ? "" : ": " + original.getMessage());
        } catch (RuntimeException | StackOverflowError brokenGetMessage) {
            return original.getClass().getName();
        }
    }

    /** Never throws, whatever the original's own methods do. */
    static Throwable of(Throwable original) {
        try {
            return new StandInException(original, MAX_CAUSES);
        } catch (RuntimeException | StackOverflowError brokenGetCause) {
            return new RuntimeException(describe(original));
        }
    }
}
