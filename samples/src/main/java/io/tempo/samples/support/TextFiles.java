package io.tempo.samples.support;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.Charset;
import java.nio.file.Path;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.input.BOMInputStream;

/** Reads text as editors save it. */
public final class TextFiles {
    private TextFiles() {}

    /**
     * Opens a file in UTF-8, or in the UTF-16 that its byte order mark names. Reading any other bytes throws {@link
     * java.nio.charset.CharacterCodingException}.
     */
    public static BufferedReader open(Path file) throws IOException {
        BOMInputStream bytes = BOMInputStream.builder()
                .setPath(file)
                .setByteOrderMarks(ByteOrderMark.UTF_8, ByteOrderMark.UTF_16LE, ByteOrderMark.UTF_16BE)
                .get();
        Charset charset = Charset.forName(requireNonNullElse(bytes.getBOMCharsetName(), UTF_8.name()));
        return new BufferedReader(new InputStreamReader(bytes, charset.newDecoder()));
    }
}
