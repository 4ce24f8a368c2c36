package io.tempo.cli;

import io.tempo.cli.report.Report;
import io.tempo.cli.report.trace.BadTraceException;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import org.apache.commons.io.FilenameUtils;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/**
 * Turns a trace into a page. It opens the page's file only when the page is complete, so a bad trace does not overwrite
 * an earlier page.
 */
@Command(
        name = "report",
        description = "Turns a trace into one HTML page: why the job was slow, its timeline, load and traffic.")
final class ReportCommand implements Runnable {
    @Parameters(paramLabel = "FILE", description = "A trace, as written by --trace.")
    private Path trace = Path.of("");

    @Option(
            names = "--output",
            paramLabel = "PAGE",
            description = "The page to write. Default: FILE with the extension .html.")
    private @Nullable Path output;

    @Spec
    private CommandSpec spec = CommandSpec.create();

    @Override
    public void run() {
        Report report = read();
        Path page = output != null
                ? output
                : trace.resolveSibling(FilenameUtils.removeExtension(String.valueOf(trace.getFileName())) + ".html");
        write(report.html(), page);
        PrintWriter out = spec.commandLine().getOut();
        out.println("Wrote " + page);
        out.println(report.finding());
    }

    private Report read() {
        try {
            return Report.of(trace);
        } catch (BadTraceException bad) {
            throw new UsageException(trace + " " + bad.getMessage());
        } catch (IOException failure) {
            throw new UsageException("Cannot read " + trace + ": " + reason(failure) + ".");
        }
    }

    private void write(String html, Path page) {
        try {
            if (Files.exists(page) && Files.isSameFile(page, trace)) {
                throw new UsageException(
                        "The page " + page + " would overwrite the trace. Name another with --output.");
            }
            Files.writeString(page, html);
        } catch (IOException failure) {
            throw new UsageException("Cannot write " + page + ": " + reason(failure) + ".");
        }
    }

    private static String reason(IOException failure) {
        return switch (failure) {
            case NoSuchFileException missing -> "no such file or folder";
            case AccessDeniedException denied -> "permission denied";
            case FileSystemException other when other.getReason() != null -> other.getReason();
            default -> String.valueOf(failure.getMessage());
        };
    }
}
