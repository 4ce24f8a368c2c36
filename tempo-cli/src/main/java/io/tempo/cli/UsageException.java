package io.tempo.cli;

/** An argument of the command line cannot be used. The user sees only the message, and no stack trace. */
final class UsageException extends RuntimeException {
    UsageException(String message) {
        super(message);
    }
}
