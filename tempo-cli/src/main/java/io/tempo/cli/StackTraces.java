package io.tempo.cli;

import java.util.Arrays;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Set;

/** Removes the command's own frames from a stack trace, so that it ends at the program's {@code main}. */
final class StackTraces {
    private StackTraces() {}

    static Throwable withoutLauncher(Throwable failure) {
        Set<Throwable> seen = Collections.newSetFromMap(new IdentityHashMap<>());
        for (Throwable link = failure; link != null && seen.add(link); link = link.getCause()) {
            StackTraceElement[] program = Arrays.stream(link.getStackTrace())
                    .takeWhile(frame -> !frame.getClassName().equals(MainMethod.class.getName()))
                    .toArray(StackTraceElement[]::new);
            link.setStackTrace(program);
        }
        return failure;
    }
}
