package io.tempo.cli.report;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.tempo.cli.report.analysis.Analysis;
import io.tempo.cli.report.trace.BadTraceException;
import io.tempo.cli.report.trace.Trace;
import io.tempo.cli.report.trace.TraceFile;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import org.apache.commons.io.IOUtils;

/**
 * What a trace shows.
 *
 * @param finding one line for a terminal, which holds the verdict
 * @param html a page that needs no other file
 */
public record Report(String finding, String html) {
    /** The scripts share one scope, and each may use those before it. Later ones draw over earlier ones. */
    private static final List<String> SCRIPTS = List.of(
            "text.js",
            "canvas.js",
            "tooltip.js",
            "table.js",
            "data.js",
            "picker.js",
            "view.js",
            "timeline.js",
            "slices.js",
            "states.js",
            "arrows.js",
            "path.js",
            "path-line.js",
            "dropped.js",
            "names.js",
            "event-texts.js",
            "event-marks.js",
            "event-table.js",
            "controls.js",
            "causes.js",
            "operations.js",
            "load.js",
            "blocks.js",
            "matrix.js",
            "traffic.js",
            "page.js");

    /**
     * Reads a trace and works out its report.
     *
     * @throws BadTraceException if the file is not a whole trace of a known version
     */
    public static Report of(Path file) throws IOException {
        Trace trace = TraceFile.read(file);
        Analysis analysis = Analysis.of(trace);
        String data = PageData.json(
                String.valueOf(file.getFileName()), trace, Load.byNode(trace, Load.byLane(trace)), analysis);
        // The data is inserted last, since a name in it may look like a placeholder.
        String html = resource("page.html")
                .replace("/*STYLE*/", resource("page.css"))
                .replace("/*SCRIPTS*/", SCRIPTS.stream().map(Report::resource).collect(joining("\n")))
                .replace("/*DATA*/", data);
        return new Report(
                (finding(analysis.verdict().text(), trace.header().dropped()) + " "
                                + trace.header().lossNote())
                        .strip(),
                html);
    }

    private static String finding(String verdict, long dropped) {
        // As in data.js, a name must neither break the line nor turn the text after it right to left.
        String line = verdict.replaceAll("[\\p{Cc}\\p{Zl}\\p{Zp}\\x{202A}-\\x{202E}\\x{2066}-\\x{2069}]", " ");
        return dropped == 0
                ? line
                : line + String.format(Locale.ROOT, " The trace is incomplete: %,d events were dropped.", dropped);
    }

    private static String resource(String name) {
        try {
            return IOUtils.resourceToString("io/tempo/cli/report/" + name, UTF_8, Report.class.getClassLoader());
        } catch (IOException missing) {
            throw new UncheckedIOException(missing);
        }
    }
}
