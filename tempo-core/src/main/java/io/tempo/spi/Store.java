package io.tempo.spi;

import com.typesafe.config.Config;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The database that holds the rows of stored elements. A row is named by an array's name and a key, and has a version and
 * a state. Every method may block. A node calls them only on background strands, at most three at a time.
 *
 * <p>The message of an {@link IOException} goes to the program, so it must hold no credentials.
 */
public interface Store extends AutoCloseable {
    /** The version of a row that does not exist. */
    long NO_ROW = 0;

    /** Opens stores. Tempo finds it with {@link java.util.ServiceLoader}, when a node first needs its store. */
    interface Provider {
        /** Makes the store that the job's settings describe. It need not connect yet. */
        Store open(Config config) throws IOException;
    }

    /** What a row holds. */
    @SuppressWarnings("ArrayRecordComponent")
    record Row(long version, byte[] state) {}

    /**
     * A change that is made only if the row still has the expected version.
     *
     * @param version the row's new version, which no other write has or will have
     * @param state null to delete the row
     */
    @SuppressWarnings("ArrayRecordComponent")
    record Write(String array, byte[] key, long expectedVersion, long version, byte @Nullable [] state) {}

    /** What has become of one write. */
    enum WriteResult {
        /** It is durable. */
        COMMITTED,
        /** It was not made, since the row had another version. */
        CONFLICT,
        /** The answer to its commit was lost, and the row has changed since. */
        UNKNOWN
    }

    /** Says that the answer to a commit was lost, so that the writes may or may not have been made. */
    final class UnknownCommitException extends IOException {
        /** Takes the failure that has cut the commit short. */
        public UnknownCommitException(String message, @Nullable Throwable cause) {
            super(message, cause);
        }
    }

    /** Returns a number that tells this database from all others, and is the same for every node that uses it. */
    long id() throws IOException;

    /** Returns the row of each key, or null where there is none. */
    List<@Nullable Row> read(String array, List<byte[]> keys) throws IOException;

    /**
     * Commits writes to different rows together, and returns the result of each. If it throws anything but an {@link
     * UnknownCommitException}, it has made none of them.
     */
    List<WriteResult> write(List<Write> writes) throws IOException;

    /** Counts an array's rows. */
    long count(String array) throws IOException;

    /** Returns the keys of an array's rows. */
    List<byte[]> keys(String array) throws IOException;

    @Override
    void close();
}
