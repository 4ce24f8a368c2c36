package io.tempo.pekko.internal.config;

import java.io.File;
import java.lang.module.ResolvedModule;
import java.net.URISyntaxException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Where a class loader finds its classes.
 *
 * @param entries the folders and jars that it searches, in order
 * @param modules those of the modules that the JVM has taken from its module path
 * @param nestedJars the jars inside a Spring Boot jar
 * @param bootPackage the package of Spring Boot's launchers, or null if there are no such jars
 * @param isComplete false if a loader of an unknown kind may have further classes, as that of JShell has in memory
 */
public record ClassPath(
        List<Path> entries,
        List<Path> modules,
        List<URL> nestedJars,
        @Nullable String bootPackage,
        boolean isComplete) {
    private static final String SPRING_BOOT_LOADER = "org.springframework.boot.loader.";

    public ClassPath(List<Path> entries) {
        this(entries, List.of(), List.of(), null, true);
    }

    public static ClassPath of(ClassLoader classLoader) {
        List<Path> entries = new ArrayList<>();
        List<URL> nestedJars = new ArrayList<>();
        String bootPackage = null;
        boolean isComplete = true;
        for (ClassLoader loader = classLoader; loader != null; loader = loader.getParent()) {
            List<URL> urls = loader instanceof URLClassLoader withUrls ? List.of(withUrls.getURLs()) : List.of();
            List<URL> others = urls.stream().filter(url -> !isFile(url)).toList();
            entries.addAll(
                    0,
                    urls.stream()
                            .filter(ClassPath::isFile)
                            .map(ClassPath::pathOf)
                            .toList());
            Class<?> kind = loader.getClass();
            if (kind.getName().startsWith(SPRING_BOOT_LOADER)) {
                nestedJars.addAll(others);
                bootPackage = others.isEmpty() ? bootPackage : kind.getPackageName();
            } else {
                isComplete &= kind.getModule().equals(Object.class.getModule()) && others.isEmpty();
            }
        }
        return new ClassPath(
                Stream.concat(classPathOfJvm(), entries.stream())
                        .map(Path::toAbsolutePath)
                        .distinct()
                        .toList(),
                modulesFromFiles().stream()
                        .map(module -> Path.of(module.reference().location().orElseThrow()))
                        .toList(),
                nestedJars,
                bootPackage,
                isComplete);
    }

    /** An empty class path means the working folder, unless the JVM was started with a main module. */
    private static Stream<Path> classPathOfJvm() {
        String text = System.getProperty("java.class.path");
        return text.isEmpty() && System.getProperty("jdk.module.main") != null
                ? Stream.empty()
                : Arrays.stream(text.split(File.pathSeparator)).map(Path::of);
    }

    /** Returns the modules that the JVM has taken from its module path. */
    public static List<ResolvedModule> modulesFromFiles() {
        return System.getProperty("jdk.module.path") == null
                ? List.of()
                : ModuleLayer.boot().configuration().modules().stream()
                        .filter(module -> module.reference()
                                .location()
                                .filter(location -> location.getScheme().equals("file"))
                                .isPresent())
                        .toList();
    }

    private static boolean isFile(URL url) {
        return url.getProtocol().equals("file");
    }

    private static Path pathOf(URL url) {
        try {
            return Path.of(url.toURI());
        } catch (URISyntaxException | IllegalArgumentException unescaped) {
            return Path.of(url.getPath());
        }
    }

    public String asOption() {
        return asOption(entries);
    }

    public static String asOption(List<Path> paths) {
        return String.join(
                File.pathSeparator, paths.stream().map(Path::toString).toList());
    }
}
