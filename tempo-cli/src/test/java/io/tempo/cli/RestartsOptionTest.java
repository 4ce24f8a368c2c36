package io.tempo.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class RestartsOptionTest {
    @Test
    void theWatchOfTheScriptOutlastsAFullHeap() {
        AtomicInteger looks = new AtomicInteger();
        AtomicInteger exits = new AtomicInteger();

        RestartsOption.exitWithScript(
                () -> {
                    failTheFirstTime(looks);
                    return false;
                },
                () -> failTheFirstTime(exits));

        assertThat(looks).hasValue(3);
        assertThat(exits).hasValue(2);
    }

    private static void failTheFirstTime(AtomicInteger calls) {
        if (calls.incrementAndGet() == 1) {
            throw new OutOfMemoryError("Java heap space");
        }
    }
}
