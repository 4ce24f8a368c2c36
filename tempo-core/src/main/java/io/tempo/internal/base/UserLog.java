package io.tempo.internal.base;

import io.tempo.Tempo;
import java.nio.charset.StandardCharsets;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Writes everything that the runtime tells its user.
 *
 * <p><i>Messages</i> tell the person who runs a job how it is going. They go to standard error, or to SLF4J if
 * {@code tempo.messages} says so. <i>Log lines</i> point to a likely mistake in the program, and always go to SLF4J.
 */
public final class UserLog {
    private final boolean sendsMessagesToSlf4j;
    private final Set<String> givenOnce = ConcurrentHashMap.newKeySet();

    public UserLog(boolean sendsMessagesToSlf4j) {
        this.sendsMessagesToSlf4j = sendsMessagesToSlf4j;
    }

    /** Writes a message about the job's progress. */
    public void info(String message) {
        if (sendsMessagesToSlf4j) {
            logger().info("{}", message);
        } else {
            System.err.println(message);
        }
    }

    /** Writes a message about a problem. On standard error it begins with "warning:". */
    public void warn(String message) {
        problem(sendsMessagesToSlf4j ? message : "warning: " + message);
    }

    /** As {@link #warn}, unless this method has written the same message before. */
    public void warnOnce(String message) {
        if (givenOnce.add(message)) {
            warn(message);
        }
    }

    /** Writes a message about a problem, with no prefix. The message must be a whole sentence. */
    public void problem(String message) {
        if (sendsMessagesToSlf4j) {
            logWarning(message);
        } else {
            System.err.println(message);
        }
    }

    public void logWarning(String line) {
        logger().warn("{}", line);
    }

    public void logWarning(String line, Throwable cause) {
        logger().warn("{}", line, cause);
    }

    /**
     * Returns an action that prints an error without allocating, for when the heap is full. No logger can promise that,
     * so the action always uses standard error.
     */
    public Runnable prepareError(String message) {
        byte[] line = ("error: " + message + System.lineSeparator()).getBytes(StandardCharsets.UTF_8);
        return () -> System.err.write(line, 0, line.length);
    }

    /** The logger is fetched only when it is needed, since SLF4J prints a warning if the program has no provider. */
    private static Logger logger() {
        return LoggerFactory.getLogger(Tempo.class);
    }
}
