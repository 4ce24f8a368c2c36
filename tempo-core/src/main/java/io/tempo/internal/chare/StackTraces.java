package io.tempo.internal.chare;

import io.tempo.ChareStoppedError;
import io.tempo.PeerFailedException;
import java.util.Arrays;
import java.util.stream.Stream;

/**
 * Decides which exceptions get a stack trace. A million members can be stopped or released together, so on a chare's
 * thread {@link PeerFailedException} and {@link ChareStoppedError} start with none. On any other thread they have one.
 */
public final class StackTraces {
    private static final int MAX_CAUSES = 20;
    private static final int FEW_MEMBERS = 1000;

    private StackTraces() {}

    /**
     * As {@link #fillIfEmpty}, unless {@code thrower}'s set has so many members that traces for all would be costly.
     */
    public static void fillIfFew(Throwable thrown, LocalChare thrower) {
        if (thrower.set.slots() <= FEW_MEMBERS) {
            fillIfEmpty(thrown);
        }
    }

    /** Gives the caller's stack to an exception and to its causes, where Tempo made them with no trace. */
    public static void fillIfEmpty(Throwable thrown) {
        Throwable next = thrown;
        for (int depth = 0; next != null && depth < MAX_CAUSES; depth++) {
            if ((next instanceof PeerFailedException || next instanceof ChareStoppedError)
                    && next.getStackTrace().length == 0) {
                StackTraceElement[] here = new Throwable().getStackTrace();
                next.setStackTrace(Arrays.copyOfRange(here, 1, here.length));
            }
            try {
                next = next.getCause();
            } catch (RuntimeException | StackOverflowError brokenGetCause) {
                return;
            }
        }
    }

    /**
     * Appends the calling host thread's stack to the trace of an exception from an entry method. The appended part
     * begins with this method's frame, which marks it: if the exception is thrown again, the new caller replaces the
     * old.
     */
    public static void appendCaller(Throwable thrown) {
        if (!CurrentChare.exists()) {
            StackTraceElement[] caller = new Throwable().getStackTrace();
            thrown.setStackTrace(Stream.concat(
                            Arrays.stream(thrown.getStackTrace()).takeWhile(frame -> !frame.equals(caller[0])),
                            Arrays.stream(caller))
                    .toArray(StackTraceElement[]::new));
            fillIfEmpty(thrown);
        }
    }
}
