package io.tempo.cli.report.trace;

/** A file is not a trace that this version can read. The message is written to follow the file's name in a sentence. */
public final class BadTraceException extends RuntimeException {
    BadTraceException(String predicate) {
        super(predicate);
    }

    static BadTraceException foreign() {
        return new BadTraceException("is not a Tempo trace. Record one with 'tempo run --trace FILE'.");
    }

    static BadTraceException damaged(String detail) {
        return new BadTraceException("is damaged: " + detail + ".");
    }
}
