package io.tempo.internal.task;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.tempo.TempoException;
import io.tempo.internal.base.NodeContext;
import io.tempo.internal.checkpoint.DamageException;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;

/** Puts the cause of a failed save, load or move into words. */
public final class ErrorText {
    private ErrorText() {}

    /**
     * Returns a clause with no full stop. File exceptions get wording of their own, since their message is often only
     * the file's name.
     */
    public static String describe(Throwable thrown) {
        return switch (thrown) {
            case NoSuchFileException e -> "there is no " + e.getFile();
            case AccessDeniedException e -> "permission is denied for " + e.getFile();
            case FileAlreadyExistsException e -> e.getFile() + " is in the way";
            case IOException e -> requireNonNullElse(e.getMessage(), e.toString());
            case TempoException e -> requireNonNull(e.getMessage()).replaceFirst("\\.$", "");
            default -> thrown.toString();
        };
    }

    /** As {@link #describe}, and names the node where that could matter. */
    public static String describeOn(NodeContext node, Throwable thrown) {
        return (node.isAlone() || thrown instanceof DamageException ? "" : "on node " + node.index() + ", ")
                + describe(thrown);
    }
}
