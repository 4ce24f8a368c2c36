package io.tempo.cli;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import org.apache.commons.io.FileUtils;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** Runs a user's program in this JVM, which becomes node 0. */
@Command(
        name = "run",
        description = "Compiles and runs one source file, or runs a built program.",
        customSynopsis = {
            "tempo run [options] File.java [args]",
            "       tempo run [options] --classpath CP MainClass [args]"
        })
final class RunCommand implements Callable<Integer> {
    @Mixin
    private JobOptions job = new JobOptions();

    @Mixin
    private RestartsOption restarts = new RestartsOption();

    @Mixin
    private ClassPathOption classPath = new ClassPathOption();

    @Parameters(index = "0", paramLabel = "PROGRAM", description = "A .java file, or the name of a class.")
    private String program = "";

    @Parameters(index = "1..*", paramLabel = "args", description = "Passed to the program as they are.")
    private String[] arguments = {};

    @Override
    public Integer call() throws Exception {
        return program.toLowerCase(Locale.ROOT).endsWith(".java") ? runSource(Path.of(program)) : runClass();
    }

    private int runClass() throws Exception {
        ClassLoader loader = ClassPathOption.install(classPath.entries());
        restarts.apply(job.apply(loader));
        return MainMethod.find(List.of(program), loader).run(arguments);
    }

    private int runSource(Path file) throws Exception {
        SourceFile source = new SourceFile(file);
        Path classes = temporaryFolder();
        List<Path> libraries = classPath.entries();
        List<Path> entries = new ArrayList<>(libraries);
        entries.addFirst(classes);
        ClassLoader loader = ClassPathOption.install(entries);
        restarts.apply(job.apply(loader));
        List<String> compiled = source.compile(libraries, classes).orElse(null);
        return compiled == null
                ? ExitCode.SOFTWARE
                : MainMethod.find(compiled, loader).run(arguments);
    }

    /** Compiled classes are written to disk, so that the other nodes can load them too. */
    private static Path temporaryFolder() throws IOException {
        Path folder = Files.createTempDirectory("tempo-run-");
        Runtime.getRuntime().addShutdownHook(new Thread(() -> FileUtils.deleteQuietly(folder.toFile())));
        return folder;
    }
}
