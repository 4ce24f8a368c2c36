package io.tempo.samples;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tempo.samples.support.BadInputException;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.text.Normalizer;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class WordCountTest {
    private static final String TEXT = "Café, café!\nIt's a 'café'\n\nit's shut";

    @TempDir
    Path folder;

    static Stream<Arguments> waysOfSaving() {
        return Stream.of(
                Arguments.of(TEXT, "UTF-8"),
                Arguments.of("\uFEFF" + TEXT.replace("\n", "\r\n"), "UTF-8"),
                Arguments.of("\uFEFF" + TEXT, "UTF-16LE"),
                Arguments.of("\uFEFF" + TEXT, "UTF-16BE"),
                Arguments.of(TEXT.replace('\n', '\r').replace(' ', '\u00A0').replace('\'', '’'), "UTF-8"),
                Arguments.of(Normalizer.normalize(TEXT, Normalizer.Form.NFD), "UTF-8"));
    }

    @ParameterizedTest(name = "{index}: {1}")
    @MethodSource("waysOfSaving")
    void theCountDoesNotDependOnHowTheTextWasSaved(String text, String charset) throws Exception {
        assertThat(count(save("a.txt", text, charset)))
                .containsExactly("words = 7", "distinct = 4", "3 café", "2 it's", "1 a", "1 shut");
    }

    @Test
    void filesAreAddedUpWithoutJoiningTheirWords() throws Exception {
        assertThat(count(save("a", "to be", "UTF-8"), save("b", "", "UTF-8"), save("c", "be", "UTF-8")))
                .containsExactly("words = 3", "distinct = 2", "2 be", "1 to");
    }

    @ParameterizedTest
    @ValueSource(strings = {"windows-1252", "UTF-16LE"})
    void anEncodingThatTheFileDoesNotDeclareIsRefused(String charset) throws Exception {
        String file = save("a.txt", charset.equals("UTF-16LE") ? "plain" : TEXT, charset);

        assertThatThrownBy(() -> count(file))
                .isInstanceOf(BadInputException.class)
                .hasMessageStartingWith(file + ": not UTF-8 text");
    }

    private String save(String name, String text, String charset) throws IOException {
        return Files.writeString(folder.resolve(name), text, Charset.forName(charset))
                .toString();
    }

    private static List<String> count(String... files) throws Exception {
        String[] command =
                Stream.concat(Stream.of("wordcount"), Stream.of(files)).toArray(String[]::new);
        return SampleRun.verified(3, command).lines().map(String::strip).toList();
    }
}
