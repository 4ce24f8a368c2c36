package io.tempo.samples.support;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.input.BOMInputStream;

/** Reads text files in the encodings that editors commonly save. */
public final class TextFiles {
    private static final String NOT_TEXT = "not UTF-8 text. Save the file as UTF-8.";

    private TextFiles() {}

    /**
     * Reads a file in UTF-8, or in the UTF-16 that its byte order mark names.
     *
     * @throws BadInputException if it cannot be read, or holds anything else
     */
    public static String read(Path file) {
        try (BOMInputStream bytes = BOMInputStream.builder()
                .setInputStream(Files.newInputStream(file))
                .setByteOrderMarks(ByteOrderMark.UTF_8, ByteOrderMark.UTF_16LE, ByteOrderMark.UTF_16BE)
                .get()) {
            Charset charset = Charset.forName(requireNonNullElse(bytes.getBOMCharsetName(), UTF_8.name()));
            String text = IOUtils.toString(new InputStreamReader(bytes, charset.newDecoder()));
            if (text.indexOf('\0') >= 0) {
                throw new BadInputException(file, NOT_TEXT);
            }
            return text;
        } catch (CharacterCodingException e) {
            throw new BadInputException(file, NOT_TEXT);
        } catch (NoSuchFileException e) {
            throw new BadInputException(file, "no such file.");
        } catch (IOException e) {
            throw new BadInputException(file, "cannot be read: " + e);
        }
    }
}
