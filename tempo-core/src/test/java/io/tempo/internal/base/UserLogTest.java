package io.tempo.internal.base;

import static org.assertj.core.api.Assertions.assertThat;

import io.tempo.internal.testing.CapturedStderr;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class UserLogTest {
    @AutoClose
    private final CapturedStderr stderr = new CapturedStderr();

    @Test
    void messagesGoToStandardErrorWithAPrefixOnlyForAWarning() {
        UserLog log = new UserLog(false);
        log.info("saved");
        log.warn("slow");
        log.problem("It is stuck.");
        assertThat(stderr.lines()).containsExactly("saved", "warning: slow", "It is stuck.");
    }

    @Test
    void messagesGoToSlf4jWithALevelInPlaceOfThePrefix() {
        UserLog log = new UserLog(true);
        log.info("saved {}");
        log.warn("slow");
        log.problem("It is stuck.");
        assertThat(linesWithoutThread())
                .containsExactly(
                        "INFO io.tempo.Tempo - saved {}",
                        "WARN io.tempo.Tempo - slow",
                        "WARN io.tempo.Tempo - It is stuck.");
    }

    @Test
    void aLogLineGoesToSlf4jWithItsCauseEvenIfMessagesDoNot() {
        new UserLog(false).logWarning("restarting", new IllegalStateException("broken"));
        assertThat(linesWithoutThread())
                .startsWith("WARN io.tempo.Tempo - restarting", "java.lang.IllegalStateException: broken");
    }

    @Test
    void aPreparedErrorIsPrintedOnlyWhenRunAndNeverThroughSlf4j() {
        Runnable print = new UserLog(true).prepareError("no heap");
        assertThat(stderr.lines()).isEmpty();
        print.run();
        assertThat(stderr.lines()).containsExactly("error: no heap");
    }

    private List<String> linesWithoutThread() {
        return stderr.lines().stream()
                .map(line -> line.replaceFirst("^\\[[^]]*] ", ""))
                .toList();
    }
}
