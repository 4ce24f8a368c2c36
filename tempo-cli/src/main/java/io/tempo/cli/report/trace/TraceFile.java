package io.tempo.cli.report.trace;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.io.JsonEOFException;
import java.io.CharConversionException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;

/**
 * Reads a trace from a file as a stream. A first pass reads only the header, which may come after the events. That way
 * a file from another tool or version is reported as such, and not as having damaged events.
 */
public final class TraceFile {
    private static final JsonFactory JSON = JsonFactory.builder()
            .enable(StreamReadFeature.USE_FAST_DOUBLE_PARSER)
            .build();

    private interface Pass<T> {
        T over(JsonParser json) throws IOException;
    }

    private TraceFile() {}

    public static Trace read(Path file) throws IOException {
        BasicFileAttributes attributes = Files.readAttributes(file, BasicFileAttributes.class);
        if (!attributes.isRegularFile()) {
            throw new BadTraceException("is not a regular file.");
        }
        if (attributes.size() == 0) {
            throw new BadTraceException("is empty. A job writes its trace when it ends.");
        }
        Header header = parse(file, TraceFile::findHeader);
        return parse(file, json -> readEvents(json, header));
    }

    private static <T> T parse(Path file, Pass<T> pass) throws IOException {
        try (JsonParser json = JSON.createParser(Files.newInputStream(file))) {
            try {
                if (json.nextToken() != JsonToken.START_OBJECT) {
                    throw BadTraceException.foreign();
                }
                return pass.over(json);
            } catch (JsonProcessingException syntax) {
                throw explain(syntax, json, Files.size(file));
            }
        } catch (CharConversionException binary) {
            throw BadTraceException.foreign();
        }
    }

    private static BadTraceException explain(JsonProcessingException syntax, JsonParser json, long fileBytes) {
        if (!json.hasCurrentToken() && json.getParsingContext().inRoot()) {
            return BadTraceException.foreign();
        }
        // Jackson throws its end-of-input exception for only some of the places at which a file can be cut off.
        boolean atEnd =
                syntax instanceof JsonEOFException || json.currentLocation().getByteOffset() >= fileBytes;
        if (atEnd && !json.getParsingContext().inRoot()) {
            return new BadTraceException("is cut short: it ends in the middle, after " + fileBytes + " bytes.");
        }
        return BadTraceException.damaged("line " + json.currentLocation().getLineNr() + " is not valid JSON");
    }

    private static Header findHeader(JsonParser json) throws IOException {
        for (String key = json.nextFieldName(); key != null; key = json.nextFieldName()) {
            json.nextToken();
            if (key.equals("otherData")) {
                return Header.read(json);
            }
            json.skipChildren();
        }
        throw BadTraceException.foreign();
    }

    private static Trace readEvents(JsonParser json, Header header) throws IOException {
        TraceBuilder builder = new TraceBuilder(header);
        boolean[] found = {false};
        Json.forEachField(json, key -> {
            if (key.equals("traceEvents") && json.isExpectedStartArrayToken()) {
                found[0] = true;
                Json.forEachElement(json, () -> builder.add(Event.read(json)));
            }
        });
        if (!found[0]) {
            throw BadTraceException.damaged("it has no list of traceEvents");
        }
        if (json.nextToken() != null) {
            throw BadTraceException.damaged("it goes on after the end of the trace");
        }
        return builder.build();
    }
}
