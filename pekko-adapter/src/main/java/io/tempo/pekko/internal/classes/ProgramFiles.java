package io.tempo.pekko.internal.classes;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tempo.TempoException;
import io.tempo.pekko.internal.config.ClassChecksums;
import io.tempo.pekko.internal.config.ClassPath;
import java.io.IOException;
import java.io.InputStream;
import java.net.JarURLConnection;
import java.net.URISyntaxException;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.jar.JarEntry;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** On node 0, reads what a worker asks for. It opens only what the program's class loader has found for it. */
final class ProgramFiles {
    private static final String CLASS = ".class";
    private static final String SERVICES = "META-INF/services/";

    /** A package is sent in fixed groups of this many classes, so a worker gets none of them twice. */
    private static final int GROUP_CLASSES = 200;

    /** A group of very large classes is cut off at this size. */
    private static final int GROUP_BYTES = 2 << 20;

    private static final Set<String> FILE_PROTOCOLS = Set.of("file", "jar", "jrt");

    /** A custom class loader might resolve such a name to a file outside its folder. */
    private static final Pattern LEAVES_ITS_FOLDER = Pattern.compile("^/|^[A-Za-z]+:|\\\\|(^|/)\\.\\.(/|$)");

    private final ClassLoader loader;
    private final Redefinitions redefinitions;
    volatile ClassChecksums atStart = ClassChecksums.NONE;

    ProgramFiles(ClassLoader loader, Redefinitions redefinitions) {
        this.loader = loader;
        this.redefinitions = redefinitions;
    }

    List<Bundle.Entry> read(Fetch.Kind kind, String name) throws IOException {
        if (LEAVES_ITS_FOLDER.matcher(name).find()) {
            return List.of();
        }
        return switch (kind) {
            case CLASS, CLASS_IN_MEMORY -> readClass(kind, name);
            case RESOURCE -> {
                URL url = loader.getResource(name);
                yield url == null ? List.of() : List.of(new Bundle.Entry(name, contentOf(url)));
            }
            case ALL_RESOURCES -> readAll(name);
        };
    }

    private List<Bundle.Entry> readClass(Fetch.Kind kind, String name) throws IOException {
        URL url = findClass(name);
        if (url == null || (kind == Fetch.Kind.CLASS_IN_MEMORY && FILE_PROTOCOLS.contains(url.getProtocol()))) {
            return List.of();
        }
        byte[] content = contentOf(url);
        if (hasChanged(name, url, content)) {
            throw new TempoException(url + " has changed since the job started. Start the job again");
        }
        redefinitions.watch(name, url, content);
        List<Bundle.Entry> entries = new ArrayList<>(List.of(new Bundle.Entry(name, content)));
        if (kind == Fetch.Kind.CLASS) {
            addGroup(name, url, entries);
        }
        return entries;
    }

    private @Nullable URL findClass(String name) {
        if (!name.endsWith(CLASS)) {
            return null;
        }
        try {
            // `java App.java` compiles another source file only when its class is loaded. This runs none of its code.
            Class.forName(name.substring(0, name.length() - CLASS.length()).replace('/', '.'), false, loader);
        } catch (ClassNotFoundException | LinkageError e) {
            // If the file exists, the worker gets the same error from it.
        }
        return loader.getResource(name);
    }

    private boolean hasChanged(String name, URL url, byte[] content) {
        return FILE_PROTOCOLS.contains(url.getProtocol()) && atStart.differsFrom(name, content);
    }

    private void addGroup(String name, URL url, List<Bundle.Entry> entries) throws IOException {
        int bytes = 0;
        List<String> all = filesBeside(name, url).stream()
                .filter(file -> file.endsWith(CLASS))
                .sorted()
                .toList();
        int first = Math.max(0, all.indexOf(name)) / GROUP_CLASSES * GROUP_CLASSES;
        for (String other : all.subList(first, Math.min(all.size(), first + GROUP_CLASSES))) {
            URL found = other.equals(name) ? null : loader.getResource(other);
            if (found != null && FILE_PROTOCOLS.contains(found.getProtocol())) {
                byte[] content = contentOf(found);
                bytes += content.length;
                if (bytes > GROUP_BYTES) {
                    return;
                }
                if (!hasChanged(other, found, content)) {
                    entries.add(new Bundle.Entry(other, content));
                }
            }
        }
    }

    private static List<String> filesBeside(String name, URL url) throws IOException {
        String folder = name.substring(0, name.lastIndexOf('/') + 1);
        if (url.getProtocol().equals("file")) {
            try (Stream<Path> files = Files.list(Path.of(url.toURI()).getParent())) {
                return files.map(file -> folder + file.getFileName()).toList();
            } catch (URISyntaxException | IllegalArgumentException unescaped) {
                return List.of();
            }
        }
        if (url.openConnection() instanceof JarURLConnection connection) {
            // The JDK shares this JarFile among all who open the URL, so it must stay open.
            return connection.getJarFile().stream()
                    .map(JarEntry::getName)
                    .filter(other -> other.startsWith(folder) && other.indexOf('/', folder.length()) < 0)
                    .toList();
        }
        return List.of();
    }

    private List<Bundle.Entry> readAll(String name) throws IOException {
        List<Bundle.Entry> entries = new ArrayList<>();
        for (URL url : Collections.list(loader.getResources(name))) {
            entries.add(new Bundle.Entry(name, contentOf(url)));
        }
        if (name.startsWith(SERVICES)) {
            providersInModules(name.substring(SERVICES.length()))
                    .forEach(provider -> entries.add(new Bundle.Entry(name, provider.getBytes(UTF_8))));
        }
        return entries;
    }

    /** A fetched class is in no module, so its worker needs a file in place of each {@code provides} of the program. */
    private static Stream<String> providersInModules(String service) {
        return ClassPath.modulesFromFiles().stream()
                .flatMap(module -> module.reference().descriptor().provides().stream())
                .filter(provides -> provides.service().equals(service))
                .flatMap(provides -> provides.providers().stream());
    }

    static byte[] contentOf(URL url) throws IOException {
        try (InputStream in = url.openStream()) {
            return in.readAllBytes();
        }
    }
}
