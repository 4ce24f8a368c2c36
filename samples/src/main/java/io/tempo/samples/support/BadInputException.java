package io.tempo.samples.support;

import java.nio.file.Path;

/** A file that the user named cannot be used. The message is all that the user needs to see. */
public final class BadInputException extends RuntimeException {
    BadInputException(Path file, String problem) {
        super(file + ": " + problem);
    }
}
