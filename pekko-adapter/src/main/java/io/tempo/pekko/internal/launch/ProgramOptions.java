package io.tempo.pekko.internal.launch;

import io.tempo.TempoException;
import io.tempo.pekko.internal.config.ClassPath;
import java.lang.management.ManagementFactory;
import java.lang.module.ResolvedModule;
import java.net.URL;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The part of a worker's command that has it find Tempo and the program where node 0 has found them. */
final class ProgramOptions {
    /** The options without which node 0's classes may not load, or not work. */
    private static final Pattern PASSED_ON = Pattern.compile(
            "--(add-opens|add-exports|add-reads|add-modules|patch-module|enable-native-access)=.*|--enable-preview");

    /** The source launcher and JShell give themselves options that concern only the compiler's module. */
    private static final Pattern OF_COMPILER = Pattern.compile(".*=jdk\\.(compiler|jshell).*");

    private ProgramOptions() {}

    /** Returns the JVM's options, followed by its main class. */
    static List<String> of(ClassPath classPath) {
        List<String> words = new ArrayList<>();
        if (!classPath.modules().isEmpty()) {
            words.add("--module-path=" + ClassPath.asOption(classPath.modules()));
            words.add(ClassPath.modulesFromFiles().stream()
                    .map(ResolvedModule::name)
                    .collect(Collectors.joining(",", "--add-modules=", "")));
        }
        if (!classPath.modules().isEmpty() || !classPath.isComplete()) {
            ManagementFactory.getRuntimeMXBean().getInputArguments().stream()
                    .filter(PASSED_ON.asMatchPredicate())
                    .filter(OF_COMPILER.asMatchPredicate().negate())
                    .forEach(words::add);
        }
        if (!classPath.isComplete()) {
            words.add("-D" + WorkerMain.FETCHES_CLASSES + "=true");
        }
        if (classPath.bootPackage() == null) {
            if (!classPath.isComplete()) {
                requireTempoInFiles();
            }
            words.add(WorkerMain.class.getName());
        } else {
            // Of Spring Boot's launchers, only this one runs another main class than that of the manifest.
            words.add("-Dloader.main=" + WorkerMain.class.getName());
            boolean isWar = classPath.nestedJars().stream()
                    .anyMatch(jar -> jar.getPath().contains("WEB-INF/"));
            String path = System.getProperty("loader.path", isWar ? "WEB-INF/classes,WEB-INF/lib" : null);
            if (path != null) {
                words.add("-Dloader.path=" + path);
            }
            words.add(classPath.bootPackage() + ".PropertiesLauncher");
        }
        return words;
    }

    private static void requireTempoInFiles() {
        URL own = WorkerMain.class.getResource("WorkerMain.class");
        if (own != null && !own.toString().matches("(file|jrt):.*|jar:file:(?!.*!/.*!/).*")) {
            throw new TempoException("Node 0 cannot start workers, because Tempo's classes are in no jar or folder that"
                    + " a new JVM could open: " + own + ". Put Tempo's jars on the class path, or set"
                    + " tempo.cluster.seed and start the workers with `tempo node`.");
        }
    }
}
