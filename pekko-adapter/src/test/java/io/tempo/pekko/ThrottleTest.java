package io.tempo.pekko;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class ThrottleTest {
    @Test
    void framesStayWithinTheWindowAndALostReceiptIsAskedForAgain() {
        List<String> emitted = new ArrayList<>();
        Throttle throttle = new Throttle(
                4, (count, asks, frame) -> emitted.add((frame.length == 0 ? "at " : "") + count + (asks ? "?" : "")));
        for (int i = 0; i < 7; i++) {
            throttle.send(new byte[1]);
        }
        assertThat(emitted).containsExactly("1", "2?", "3", "4?");

        throttle.askAgainIfStalled();
        throttle.onReceipt(4);
        throttle.askAgainIfStalled();
        assertThat(emitted).containsExactly("1", "2?", "3", "4?", "at 4?", "5", "6?", "7");
    }
}
