package io.tempo.cli;

/** Something that the command line names cannot be used. The message is all that the user sees. */
final class UsageException extends RuntimeException {
    UsageException(String message) {
        super(message);
    }
}
