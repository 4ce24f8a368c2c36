package io.tempo.cli.report.trace;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;

/**
 * Reads JSON and tolerates values of an unexpected type, since an unknown kind of event may use a known key
 * differently.
 */
final class Json {
    static final long ABSENT = Long.MIN_VALUE;

    /** About 127 years, so that the sum or difference of two times in nanoseconds fits a long. */
    private static final double MAX_MICROS = 4e15;

    private Json() {}

    interface FieldReader {
        void read(String key) throws IOException;
    }

    interface ElementReader {
        void read() throws IOException;
    }

    /** Calls the reader for each field of the current object, and skips whatever part of the value it does not read. */
    static void forEachField(JsonParser json, FieldReader reader) throws IOException {
        if (json.isExpectedStartObjectToken()) {
            for (String key = json.nextFieldName(); key != null; key = json.nextFieldName()) {
                json.nextToken();
                reader.read(key);
                json.skipChildren();
            }
        }
    }

    static void forEachElement(JsonParser json, ElementReader reader) throws IOException {
        if (json.isExpectedStartArrayToken()) {
            while (json.nextToken() != JsonToken.END_ARRAY) {
                reader.read();
                json.skipChildren();
            }
        }
    }

    static String text(JsonParser json) throws IOException {
        return json.hasToken(JsonToken.VALUE_STRING) ? json.getText() : "";
    }

    static long integer(JsonParser json) throws IOException {
        boolean fits =
                json.hasToken(JsonToken.VALUE_NUMBER_INT) && json.getNumberType() != JsonParser.NumberType.BIG_INTEGER;
        return fits ? json.getLongValue() : ABSENT;
    }

    static long microsAsNanos(JsonParser json) throws IOException {
        double micros = json.currentToken().isNumeric() ? json.getDoubleValue() : Double.NaN;
        return Math.abs(micros) < MAX_MICROS ? Math.round(micros * 1000) : ABSENT;
    }
}
