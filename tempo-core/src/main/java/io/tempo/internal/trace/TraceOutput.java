package io.tempo.internal.trace;

import com.typesafe.config.ConfigUtil;
import java.io.IOException;
import java.io.Writer;
import java.math.BigDecimal;
import java.util.Locale;

/** Writes the elements of a trace's {@code traceEvents}, one on each line. */
final class TraceOutput {
    private final Writer out;
    private String separator = "\n";

    /** A row in Perfetto. For a chare, {@code pid} is its node. */
    record Track(int pid, int tid) {
        String toJson() {
            return "\"pid\":" + pid + ",\"tid\":" + tid;
        }
    }

    TraceOutput(Writer out) {
        this.out = out;
    }

    void processName(int pid, String name) throws IOException {
        event("\"ph\":\"M\",\"name\":\"process_name\",\"pid\":" + pid + ",\"args\":{\"name\":" + quote(name) + "}");
    }

    /** {@code arguments} are the fields of {@code args}, or empty. */
    void slice(String category, String name, Track track, long startNanos, long endNanos, String arguments)
            throws IOException {
        event("\"ph\":\"X\",\"cat\":\"" + category + "\",\"name\":" + quote(name) + "," + track.toJson() + ",\"ts\":"
                + micros(startNanos) + ",\"dur\":" + micros(endNanos - startNanos)
                + (arguments.isEmpty() ? "" : ",\"args\":{" + arguments + "}"));
    }

    void event(String fields) throws IOException {
        out.write(separator);
        out.write('{');
        out.write(fields);
        out.write('}');
        separator = ",\n";
    }

    static String quote(String text) {
        return ConfigUtil.quoteString(text);
    }

    /** Returns a constant's name as the trace has it. */
    static String nameOf(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT);
    }

    static String micros(long nanos) {
        return BigDecimal.valueOf(nanos, 3).toPlainString();
    }
}
