package io.tempo.pekko.internal.config;

import io.tempo.TempoException;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.JarURLConnection;
import java.net.URI;
import java.net.URL;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.jar.Attributes;
import java.util.jar.JarFile;
import java.util.jar.Manifest;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import java.util.zip.CRC32;

/** The checksums that the classes of a {@link ClassPath} had at one moment. */
public final class ClassChecksums {
    public static final ClassChecksums NONE = new ClassChecksums(Map.of(), new long[0]);

    private static final String VERSIONS = "META-INF/versions/";

    private final Map<String, Long> byPackage;

    /**
     * Sorted. Each has the hash of a file's name in its upper half, and the file's checksum in the lower. A map of names would
     * keep megabytes for as long as the job runs.
     */
    private final long[] files;

    private ClassChecksums(Map<String, Long> byPackage, long[] files) {
        this.byPackage = byPackage;
        this.files = files;
    }

    public static ClassChecksums of(ClassPath classPath) {
        Scan scan = new Scan();
        classPath.modules().forEach(scan::add);
        classPath.entries().forEach(scan::add);
        classPath.nestedJars().forEach(scan::add);
        Map<String, Long> byPackage = new TreeMap<>();
        scan.byFile.forEach((file, checksum) -> {
            String name = file.substring(0, Math.max(0, file.lastIndexOf('/')));
            byPackage.merge(name.replace('/', '.'), checksum, Long::sum);
        });
        return new ClassChecksums(byPackage, scan.files.build().sorted().toArray());
    }

    /** Returns a checksum of each package's classes, which is the same however they are split into jars and folders. */
    public Map<String, Long> byPackage() {
        return byPackage;
    }

    /** Tells whether there were class files of this name, and none had this content. */
    public boolean differsFrom(String file, byte[] content) {
        if (Arrays.binarySearch(files, keyOf(file, checksumOf(content))) >= 0) {
            return false;
        }
        int found = Arrays.binarySearch(files, keyOf(file, 0));
        int first = found < 0 ? ~found : found;
        return first < files.length && (int) (files[first] >> Integer.SIZE) == file.hashCode();
    }

    private static long keyOf(String file, long checksum) {
        return ((long) file.hashCode() << Integer.SIZE) | checksum;
    }

    private static long checksumOf(byte[] content) {
        CRC32 checksum = new CRC32();
        checksum.update(content);
        return checksum.getValue();
    }

    private static final class Scan {
        final Map<String, Long> byFile = new HashMap<>();
        final LongStream.Builder files = LongStream.builder();
        private final Set<Path> seen = new HashSet<>();

        void add(Path entry) {
            if (!seen.add(entry)) {
                return;
            }
            try {
                if (Files.isDirectory(entry)) {
                    addFolder(entry);
                } else if (Files.exists(entry)) {
                    addJar(entry).forEach(this::add);
                }
            } catch (IOException | UncheckedIOException | IllegalArgumentException e) {
                throw unreadable(entry, e);
            }
        }

        void add(URL nestedJar) {
            try {
                if (nestedJar.openConnection() instanceof JarURLConnection connection) {
                    // The class loader shares this JarFile, so it must stay open.
                    addEntries(connection.getJarFile());
                }
            } catch (IOException e) {
                throw unreadable(nestedJar, e);
            }
        }

        private static TempoException unreadable(Object entry, Exception cause) {
            return new TempoException("The class path entry " + entry + " cannot be read: " + cause, cause);
        }

        private void addFolder(Path folder) throws IOException {
            try (Stream<Path> found = Files.walk(folder, FileVisitOption.FOLLOW_LINKS)) {
                for (Path file : found.toList()) {
                    String name = folder.relativize(file).toString().replace(File.separatorChar, '/');
                    if (isClass(name)) {
                        addClass(name, checksumOf(Files.readAllBytes(file)));
                    }
                }
            }
        }

        /** Returns the entries that the jar's manifest adds to the class path. */
        private List<Path> addJar(Path file) throws IOException {
            try (JarFile jar = new JarFile(file.toFile(), false)) {
                addEntries(jar);
                Manifest manifest = jar.getManifest();
                String links =
                        manifest == null ? null : manifest.getMainAttributes().getValue(Attributes.Name.CLASS_PATH);
                URI base = file.toUri();
                return links == null || links.isBlank()
                        ? List.of()
                        : Arrays.stream(links.strip().split(" +"))
                                .map(link -> Path.of(base.resolve(link)))
                                .toList();
            }
        }

        private void addEntries(JarFile jar) {
            jar.stream().forEach(entry -> {
                String name = entry.getName();
                if (isClass(name)) {
                    addClass(name, entry.getCrc());
                } else if (name.startsWith(VERSIONS) && name.endsWith(".class")) {
                    // A multi-release jar serves this file under the shorter name.
                    files.add(keyOf(name.substring(name.indexOf('/', VERSIONS.length()) + 1), entry.getCrc()));
                }
            });
        }

        private void addClass(String name, long checksum) {
            byFile.putIfAbsent(name, checksum);
            files.add(keyOf(name, checksum));
        }

        /** A name with a hyphen is module-info, package-info or under META-INF. No program loads those by name. */
        private static boolean isClass(String name) {
            return name.endsWith(".class") && !name.contains("-");
        }
    }
}
