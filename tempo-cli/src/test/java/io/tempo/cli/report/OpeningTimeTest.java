package io.tempo.cli.report;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.function.LongSupplier;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Times a page in each browser. It needs a quiet machine, so only scripts/large-trace runs it. */
@EnabledIfSystemProperty(named = "page", matches = ".+", disabledReason = "scripts/large-trace runs it")
class OpeningTimeTest {
    private static final int ROUNDS = 5;

    @ParameterizedTest
    @EnumSource
    @Timeout(300)
    void thePageOpensWithinTwoSeconds(Browser browser, @TempDir Path folder) throws IOException {
        String html = ReportPage.withProbe(Files.readString(Path.of(System.getProperty("page"))));
        Path file = Files.writeString(folder.resolve("page.html"), html);
        Path empty = Files.writeString(folder.resolve("empty.html"), "");
        try (ReportPage page = browser.start()) {
            page.open(file);
            page.resize(1400);
            long openingMillis = median(() -> {
                page.open(empty);
                page.open(file);
                return (Long) page.probe("openingMillis");
            });
            long wholeMillis = median(() -> (Long) page.probe("redrawMillis", 1));
            long zoomedMillis = median(() -> (Long) page.probe("redrawMillis", 32));

            System.out.printf(
                    Locale.ROOT,
                    "%s %s: opening %d ms, a redraw of everything %d ms, and of a 32nd of the time and rows %d ms%n",
                    browser,
                    page.driver.getCapabilities().getBrowserVersion(),
                    openingMillis,
                    wholeMillis,
                    zoomedMillis);
            assertThat(page.lines("errors")).isEmpty();
            assertThat(openingMillis).isLessThan(2000);
        }
    }

    private static long median(LongSupplier measure) {
        return LongStream.generate(measure).limit(ROUNDS).sorted().toArray()[ROUNDS / 2];
    }
}
