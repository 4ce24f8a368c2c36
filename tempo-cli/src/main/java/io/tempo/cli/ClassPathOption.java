package io.tempo.cli;

import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import picocli.CommandLine.Option;

/** The {@code --classpath} option: where a program's own classes and libraries are. */
final class ClassPathOption {
    @Option(
            names = {"--classpath", "--class-path", "-cp"},
            paramLabel = "CP",
            description = "The program's folders and jars, as for java. DIR/* stands for the jars in DIR.")
    private String classPath = "";

    /** Returns absolute paths. As with {@code java}, an entry need not exist. */
    List<Path> entries() throws IOException {
        List<Path> entries = new ArrayList<>();
        for (String entry : classPath.isEmpty() ? new String[0] : classPath.split(File.pathSeparator, -1)) {
            Path path = Path.of(entry).toAbsolutePath();
            Path folder = path.resolveSibling(".");
            if (path.endsWith("*") && Files.isDirectory(folder)) {
                entries.addAll(jarsIn(folder));
            } else {
                entries.add(path);
            }
        }
        return entries;
    }

    /**
     * Creates a class loader for {@code entries}, and sets it as this thread's context loader. Tempo uses that loader
     * to find the program's settings, and the class path to give to the other nodes.
     */
    static ClassLoader install(List<Path> entries) throws IOException {
        List<URL> urls = new ArrayList<>();
        for (Path entry : entries) {
            urls.add(entry.toUri().toURL());
        }
        ClassLoader loader = new URLClassLoader(urls.toArray(URL[]::new), ClassLoader.getSystemClassLoader());
        Thread.currentThread().setContextClassLoader(loader);
        return loader;
    }

    private static List<Path> jarsIn(Path folder) throws IOException {
        try (Stream<Path> files = Files.list(folder)) {
            return files.filter(file -> file.toString().endsWith(".jar"))
                    .sorted()
                    .toList();
        }
    }
}
