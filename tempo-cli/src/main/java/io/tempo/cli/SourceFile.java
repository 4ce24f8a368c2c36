package io.tempo.cli;

import com.sun.source.util.JavacTask;
import com.sun.source.util.TaskEvent;
import com.sun.source.util.TaskListener;
import io.tempo.samples.support.TextFiles;
import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;
import javax.tools.SimpleJavaFileObject;
import javax.tools.ToolProvider;

/** One file of Java source. As with {@code java File.java}, its name need not be that of its class. */
final class SourceFile extends SimpleJavaFileObject {
    private final Path file;
    private final String text;

    SourceFile(Path file) {
        super(file.toUri(), Kind.SOURCE);
        this.file = file;
        text = TextFiles.read(file);
    }

    /**
     * Compiles against Tempo and {@code libraries}. The compiler's messages go to standard error.
     *
     * @return the names of the top-level classes, or nothing if there was an error
     */
    Optional<List<String>> compile(List<Path> libraries, Path output) {
        StringJoiner classPath = new StringJoiner(File.pathSeparator).add(ClasspathCommand.tempoClassPath());
        libraries.forEach(library -> classPath.add(library.toString()));
        List<String> options = List.of("-g", "-proc:none", "-cp", classPath.toString(), "-d", output.toString());
        JavacTask task = (JavacTask)
                ToolProvider.getSystemJavaCompiler().getTask(null, null, null, options, null, List.of(this));
        List<String> classes = new ArrayList<>();
        task.addTaskListener(new TaskListener() {
            @Override
            public void started(TaskEvent event) {
                if (event.getKind() == TaskEvent.Kind.ANALYZE
                        && event.getSourceFile().toUri().equals(uri)) {
                    classes.add(task.getElements()
                            .getBinaryName(event.getTypeElement())
                            .toString());
                }
            }
        });
        return task.call() ? Optional.of(classes) : Optional.empty();
    }

    @Override
    public String getName() {
        return file.toString();
    }

    @Override
    public CharSequence getCharContent(boolean ignoreEncodingErrors) {
        return text;
    }

    @Override
    public boolean isNameCompatible(String simpleName, Kind kind) {
        return kind == Kind.SOURCE && !simpleName.endsWith("-info");
    }
}
