package io.tempo.samples.support;

import java.nio.file.Files;
import java.nio.file.Path;

/** A file or a port that the user named cannot be used. The message is all that the user needs to see. */
public final class BadInputException extends RuntimeException {
    public BadInputException(String message) {
        super(message);
    }

    BadInputException(Path file, String problem) {
        super(file + ": " + problem);
    }

    /** Throws if the file cannot be written, so that the user learns of it before the work and not after. */
    public static void checkWritable(Path file) {
        Path folder = file.toAbsolutePath().getParent();
        if (Files.isDirectory(file) || folder == null) {
            throw new BadInputException(file, "it is a folder.");
        }
        if (!Files.isDirectory(folder)) {
            throw new BadInputException(file, "there is no folder " + folder + ".");
        }
        if (!Files.isWritable(Files.exists(file) ? file : folder)) {
            throw new BadInputException(file, "permission is denied.");
        }
    }
}
