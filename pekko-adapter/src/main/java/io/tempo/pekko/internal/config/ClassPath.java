package io.tempo.pekko.internal.config;

import io.tempo.TempoException;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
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
import java.util.stream.Stream;
import java.util.zip.CRC32;

/** The folders and jars that a class loader searches, in order. */
public record ClassPath(List<Path> entries) {
    public static ClassPath of(ClassLoader classLoader) {
        List<Path> entries = new ArrayList<>();
        for (ClassLoader loader = classLoader; loader != null; loader = loader.getParent()) {
            if (loader instanceof URLClassLoader withUrls) {
                entries.addAll(
                        0,
                        Arrays.stream(withUrls.getURLs())
                                .filter(url -> url.getProtocol().equals("file"))
                                .map(ClassPath::pathOf)
                                .toList());
            }
        }
        Stream<Path> ofJvm = Arrays.stream(System.getProperty("java.class.path").split(File.pathSeparator))
                .map(Path::of);
        return new ClassPath(Stream.concat(ofJvm, entries.stream())
                .map(Path::toAbsolutePath)
                .distinct()
                .toList());
    }

    private static Path pathOf(URL url) {
        try {
            return Path.of(url.toURI());
        } catch (URISyntaxException | IllegalArgumentException unescaped) {
            return Path.of(url.getPath());
        }
    }

    public String asOption() {
        return String.join(
                File.pathSeparator, entries.stream().map(Path::toString).toList());
    }

    /** Returns a checksum of each package's classes, which is the same however they are split into jars and folders. */
    public Map<String, Long> checksumsByPackage() {
        Map<String, Long> byFile = new HashMap<>();
        Set<Path> seen = new HashSet<>();
        entries.forEach(entry -> scan(entry, byFile, seen));
        Map<String, Long> byPackage = new TreeMap<>();
        byFile.forEach((file, checksum) -> {
            String name = file.substring(0, Math.max(0, file.lastIndexOf('/')));
            byPackage.merge(name.replace('/', '.'), checksum, Long::sum);
        });
        return byPackage;
    }

    private static void scan(Path entry, Map<String, Long> byFile, Set<Path> seen) {
        if (!seen.add(entry)) {
            return;
        }
        try {
            if (Files.isDirectory(entry)) {
                scanFolder(entry, byFile);
            } else if (Files.exists(entry)) {
                scanJar(entry, byFile).forEach(linked -> scan(linked, byFile, seen));
            }
        } catch (IOException | UncheckedIOException | IllegalArgumentException e) {
            throw new TempoException("The class path entry " + entry + " cannot be read: " + e, e);
        }
    }

    private static void scanFolder(Path folder, Map<String, Long> byFile) throws IOException {
        try (Stream<Path> files = Files.walk(folder, FileVisitOption.FOLLOW_LINKS)) {
            for (Path file : files.toList()) {
                String name = folder.relativize(file).toString().replace(File.separatorChar, '/');
                if (isClass(name)) {
                    CRC32 checksum = new CRC32();
                    checksum.update(Files.readAllBytes(file));
                    byFile.putIfAbsent(name, checksum.getValue());
                }
            }
        }
    }

    /** Returns the entries that the jar's manifest adds to the class path. */
    private static List<Path> scanJar(Path file, Map<String, Long> byFile) throws IOException {
        try (JarFile jar = new JarFile(file.toFile(), false)) {
            jar.stream()
                    .filter(entry -> isClass(entry.getName()))
                    .forEach(entry -> byFile.putIfAbsent(entry.getName(), entry.getCrc()));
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

    /** A name with a hyphen is module-info, package-info or under META-INF. No program loads those by name. */
    private static boolean isClass(String name) {
        return name.endsWith(".class") && !name.contains("-");
    }
}
