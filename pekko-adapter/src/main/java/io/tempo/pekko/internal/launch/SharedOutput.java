package io.tempo.pekko.internal.launch;

import java.io.PrintStream;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One of this JVM's two output streams, as all workers write to it. No line gets text from two of them. */
final class SharedOutput {
    private final Supplier<PrintStream> stream;

    /** Who has left the last line unfinished. Guarded by this. */
    private @Nullable Object ownerOfLine;

    /** {@code stream} is called for each write, since a program may replace {@code System.out}. */
    SharedOutput(Supplier<PrintStream> stream) {
        this.stream = stream;
    }

    /** Writes at least one byte. If another writer has left a line unfinished, it ends that line first. */
    synchronized void write(Object writer, byte[] bytes, int length) {
        PrintStream to = stream.get();
        if (ownerOfLine != null && !ownerOfLine.equals(writer)) {
            to.println();
        }
        ownerOfLine = bytes[length - 1] == '\n' ? null : writer;
        to.write(bytes, 0, length);
        to.flush();
    }
}
