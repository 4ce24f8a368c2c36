package io.tempo.samples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.typesafe.config.ConfigFactory;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Each Java block of the manual is a whole source file. A comment that ends a print statement is what it prints. */
class ManualTest {
    private static final Path ROOT = Path.of("..");
    private static final String STORE_URL = "tempo.store.url";
    private static final Pattern BLOCK = Pattern.compile("(?ms)^ *```java\\R(.*?)^ *```");
    private static final Pattern TOP_CLASS = Pattern.compile("(?m)^(?:public |final )*class (\\w+)");
    private static final Pattern PROMISED_OUTPUT = Pattern.compile("(?m)(?:println\\(.*|\\}\\))\\); // (.*)$");

    @TempDir
    private Path folder;

    record Block(Path page, long line, String source) {
        @Override
        public String toString() {
            return ROOT.relativize(page) + ":" + line;
        }
    }

    static List<Block> blocks() throws IOException {
        List<Block> blocks = new ArrayList<>();
        try (Stream<Path> docs = Files.list(ROOT.resolve("docs"))) {
            for (Path page : Stream.concat(Stream.of(ROOT.resolve("README.md")), docs.sorted())
                    .filter(file -> file.toString().endsWith(".md"))
                    .toList()) {
                String text = Files.readString(page);
                BLOCK.matcher(text)
                        .results()
                        .forEach(found -> blocks.add(new Block(
                                page, text.substring(0, found.start(1)).lines().count(), found.group(1))));
            }
        }
        return blocks;
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("blocks")
    void compilesAndItsMainPrintsWhatItsCommentsSay(Block block) throws Exception {
        Matcher topClass = TOP_CLASS.matcher(block.source);
        assertThat(topClass.find()).as("%s declares a class", block).isTrue();
        Path file = Files.writeString(folder.resolve(topClass.group(1) + ".java"), block.source);
        ByteArrayOutputStream errors = new ByteArrayOutputStream();

        int status = ToolProvider.getSystemJavaCompiler()
                .run(null, errors, errors, "--release", "21", "-proc:none", file.toString());

        assertThat(status).as("%s compiles:%n%s", block, errors.toString(UTF_8)).isZero();
        // A service would wait for a signal to this JVM.
        if (block.source.contains("void main(") && !block.source.contains("awaitShutdown()")) {
            List<String> promised = PROMISED_OUTPUT
                    .matcher(block.source)
                    .results()
                    .map(found -> found.group(1))
                    .toList();
            assertThat(outputOf(topClass.group(1)).lines())
                    .as("the output of %s", block)
                    .containsAll(promised);
        }
    }

    private String outputOf(String mainClass) throws Exception {
        Thread thread = Thread.currentThread();
        ClassLoader ownLoader = thread.getContextClassLoader();
        PrintStream ownOut = System.out;
        ByteArrayOutputStream output = new ByteArrayOutputStream();
        try (URLClassLoader loader =
                new URLClassLoader(new URL[] {folder.toUri().toURL()}, ownLoader)) {
            thread.setContextClassLoader(loader);
            // Each example starts with an empty store.
            System.setProperty(STORE_URL, "jdbc:sqlite:" + folder.resolve("store.db"));
            ConfigFactory.invalidateCaches();
            System.setOut(new PrintStream(output, true, UTF_8));
            loader.loadClass(mainClass).getMethod("main", String[].class).invoke(null, (Object) new String[0]);
        } finally {
            System.setOut(ownOut);
            System.clearProperty(STORE_URL);
            ConfigFactory.invalidateCaches();
            thread.setContextClassLoader(ownLoader);
        }
        return output.toString(UTF_8);
    }
}
