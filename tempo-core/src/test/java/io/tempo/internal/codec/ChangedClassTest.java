package io.tempo.internal.codec;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tempo.TempoException;
import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Saves a value of {@code changed/Program.txt}, edits that program, and reads the value back. The files {@code *.bin}
 * beside it hold the same values as release 0.1.0 wrote them, in format 1: never write them again.
 */
class ChangedClassTest {
    @TempDir
    static Path folder;

    private static String source;
    private static ClassLoader original;

    @BeforeAll
    static void compileTheOriginal() throws IOException {
        source = new String(resource("Program.txt"), UTF_8);
        original = compile(source);
    }

    @ParameterizedTest(name = "{0}: {1} becomes {2}")
    @CsvSource(delimiter = '|', textBlock = """
            history     | /*History*/        | int twice() { return 2 * count; }     | true
            history     | /*History*/        | transient int cache;                  | true
            hooked      | /*Base*/           | public void more() {}                 | true
            hooked      | /*Plain*/          | public int more;                      | true
            hooked      | Hooked extends Base | Hooked extends Empty                 | true
            external    | /*External*/       | public void more() {}                 | true
            plain       | /*Plain*/          | public void more() {}                 | true
            open-array  | static class Plain | static final class Plain              | true
            final-array | final class Sealed | class Sealed                          | true
            final-array | /*Plain*/          | ''                                    | true
            known-array | /*Plain*/          | ''                                    | true
            known-array | static class Plain | static final class Plain              | false
            phases      | /*COLD*/           | { int heat() { return 2; } }          | true
            phases      | { int heat() { return 1; } } | ''                          | true
            sides       | /*LEFT*/           | { void more() {} }                    | true
            """)
    void aChangeThatLeavesTheFieldsAloneResumes(String value, String from, String to, boolean inFormatOneToo)
            throws Exception {
        ClassLoader edited = compile(edit(from, to));
        String expected = show(make(value));
        assertThat(resume(value, edited, false)).isEqualTo(expected);
        if (inFormatOneToo) {
            assertThat(resume(value, edited, true)).isEqualTo(expected);
        }
    }

    @ParameterizedTest(name = "{0}: {1} becomes {2}")
    @CsvSource(delimiter = '|', textBlock = """
            history   | count               | total                | count     | true
            history   | int count           | long count           | count     | true
            history   | /*History*/         | double added;        | added     | true
            history   | String label = "h"  | Integer label = 1    | label     | true
            hooked    | inherited           | passedOn             | inherited | true
            hooked    | Hooked extends Base | Hooked extends Other | extra     | true
            hooked    | Hooked extends Base | Hooked implements Serializable | inherited | true
            hooked    | List<Long> totals = new ArrayList<>(List.of(3L)) | List<Double> totals | totals | false
            external  | sum                 | mean                 | sum       | false
            versioned | serialVersionUID = 1 | serialVersionUID = 2 | serialVersionUID | true
            plain     | double mass         | float mass           | mass      | true
            plain     | class Plain implements Serializable | class Plain extends Other | extra | true
            named     | CharSequence name   | Comparable<String> name | name   | false
            phases    | COLD /*COLD*/,      | NEW, COLD,           | NEW       | true
            """)
    void aChangedFieldIsRefusedByName(String value, String from, String to, String name, boolean inFormatOneToo)
            throws Exception {
        ClassLoader edited = compile(edit(from, to));
        assertThat(resume(value, edited, false)).startsWith("refused").contains(name);
        if (inFormatOneToo) {
            assertThat(resume(value, edited, true)).startsWith("refused").contains(name);
        }
    }

    private static String resume(String value, ClassLoader edited, boolean isFormatOne) throws Exception {
        StreamCodec writer = CopyPath.streamCodec(original, StoredNames.RELEASED);
        byte[] bytes = CopyPath.save(writer, make(value));
        List<ClassSchema> schemas = writer.schemas();
        if (isFormatOne) {
            bytes = resource(value + ".bin");
            schemas = schemas.stream()
                    .map(schema -> new ClassSchema(schema.className(), schema.parts(), null))
                    .toList();
        }
        Optional<String> incompatibility = schemas.stream()
                .flatMap(schema -> schema.incompatibility(edited).stream())
                .findFirst();
        try {
            return incompatibility.isPresent()
                    ? "refused: " + incompatibility.get()
                    : show(CopyPath.load(CopyPath.streamCodec(edited, StoredNames.RELEASED), bytes));
        } catch (TempoException e) {
            return "refused: " + e.getMessage();
        }
    }

    private static String edit(String from, String to) {
        assertThat(source).contains(from);
        return source.replace(from, to);
    }

    private static Object make(String value) throws ReflectiveOperationException {
        return original.loadClass("Program").getMethod("make", String.class).invoke(null, value);
    }

    private static String show(Object value) {
        return Arrays.deepToString(new Object[] {value});
    }

    private static byte[] resource(String name) throws IOException {
        try (InputStream in = ChangedClassTest.class.getResourceAsStream("changed/" + name)) {
            return in.readAllBytes();
        }
    }

    private static ClassLoader compile(String text) throws IOException {
        Path classes = Files.createTempDirectory(folder, "classes");
        Path file = Files.writeString(classes.resolve("Program.java"), text);
        assertThat(ToolProvider.getSystemJavaCompiler()
                        .run(null, null, null, "-proc:none", "-cp", classes.toString(), file.toString()))
                .isZero();
        return new URLClassLoader(new URL[] {classes.toUri().toURL()}, CopyPath.LOADER);
    }
}
