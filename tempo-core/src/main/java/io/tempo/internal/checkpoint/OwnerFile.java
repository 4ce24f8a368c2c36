package io.tempo.internal.checkpoint;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.Instant;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * An empty file whose name says which process uses a folder.
 *
 * @param startMillis when that process started, since its id may be used again
 * @param folderHash tells the folder from a copy of it, which has the same files
 */
record OwnerFile(long pid, long startMillis, int folderHash) {
    private static final Pattern NAME = Pattern.compile("owner-(\\d{1,18})-(\\d{1,18})-([0-9a-f]{8})");

    /** The result is the same for every path to the folder, and in every class loader. */
    static OwnerFile ofThisProcess(Path folder) throws IOException {
        Object key = Files.readAttributes(folder, BasicFileAttributes.class).fileKey();
        ProcessHandle process = ProcessHandle.current();
        return new OwnerFile(
                process.pid(),
                startOf(process)
                        .orElseGet(() -> ManagementFactory.getRuntimeMXBean().getStartTime()),
                (key != null ? key : folder.toRealPath()).toString().hashCode());
    }

    private static Optional<Long> startOf(ProcessHandle process) {
        return process.info().startInstant().map(Instant::toEpochMilli);
    }

    /** Returns the other owner files in the folder. */
    List<OwnerFile> othersIn(Path folder) throws IOException {
        try (Stream<Path> entries = Files.list(folder)) {
            return entries.map(entry -> NAME.matcher(entry.getFileName().toString()))
                    .filter(Matcher::matches)
                    .map(OwnerFile::of)
                    .filter(other -> !other.equals(this))
                    .toList();
        }
    }

    private static OwnerFile of(MatchResult name) {
        return new OwnerFile(
                Long.parseLong(name.group(1)),
                Long.parseLong(name.group(2)),
                Integer.parseUnsignedInt(name.group(3), 16));
    }

    Path in(Path folder) {
        return folder.resolve(
                "owner-" + pid + "-" + startMillis + "-" + HexFormat.of().toHexDigits(folderHash));
    }

    /** A killed process that nobody has reaped, as in some containers, is still listed, but has no command. */
    boolean runsOnThisHost() {
        return ProcessHandle.of(pid)
                .filter(process -> process.info().command().isPresent())
                .flatMap(OwnerFile::startOf)
                .equals(Optional.of(startMillis));
    }
}
