package io.tempo.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedOutputStream;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.zip.CRC32;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import java.util.zip.ZipOutputStream;

/** Builds a jar as the packaging tools do. Of two entries with one name, it keeps the first. */
final class Jars {
    private final Map<String, byte[]> entries = new LinkedHashMap<>();

    /** Returns the jars in a folder whose names pass the test. */
    static List<Path> in(Path folder, Predicate<String> name) throws IOException {
        try (Stream<Path> files = Files.list(folder)) {
            return files.filter(file -> file.toString().endsWith(".jar")
                            && name.test(file.getFileName().toString()))
                    .map(Path::toAbsolutePath)
                    .sorted()
                    .toList();
        }
    }

    static String asPath(List<Path> jars, Path... more) {
        return Stream.concat(jars.stream(), Stream.of(more))
                .map(Path::toString)
                .collect(Collectors.joining(File.pathSeparator));
    }

    Jars text(String name, String text) {
        return add(name, text.getBytes(UTF_8));
    }

    Jars file(String name, Path file) throws IOException {
        return add(name, Files.readAllBytes(file));
    }

    Jars contentsOf(Path jar) throws IOException {
        try (ZipFile zip = new ZipFile(jar.toFile())) {
            for (ZipEntry entry : Collections.list(zip.entries())) {
                add(entry.getName(), zip.getInputStream(entry).readAllBytes());
            }
        }
        return this;
    }

    private Jars add(String name, byte[] content) {
        for (int end = name.indexOf('/'); end >= 0; end = name.indexOf('/', end + 1)) {
            entries.putIfAbsent(name.substring(0, end + 1), new byte[0]);
        }
        entries.putIfAbsent(name, content);
        return this;
    }

    /** The entries are not compressed, which Spring Boot requires of nested jars. */
    Path writeTo(Path jar) throws IOException {
        try (ZipOutputStream out = new ZipOutputStream(new BufferedOutputStream(Files.newOutputStream(jar)))) {
            for (Map.Entry<String, byte[]> file : entries.entrySet()) {
                CRC32 checksum = new CRC32();
                checksum.update(file.getValue());
                ZipEntry entry = new ZipEntry(file.getKey());
                entry.setMethod(ZipEntry.STORED);
                entry.setSize(file.getValue().length);
                entry.setCrc(checksum.getValue());
                out.putNextEntry(entry);
                out.write(file.getValue());
            }
        }
        return jar;
    }
}
