package io.tempo.pekko.internal.hosted;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class SendWindowTest {
    @Test
    void framesStayWithinTheWindowAndALostAckIsRequestedAgain() {
        List<String> emitted = new ArrayList<>();
        SendWindow window = new SendWindow(
                4, (count, asks, frame) -> emitted.add((frame.length == 0 ? "at " : "") + count + (asks ? "?" : "")));
        for (int i = 0; i < 7; i++) {
            window.send(new byte[1]);
        }
        assertThat(emitted).containsExactly("1", "2?", "3", "4?");

        window.requestAckIfStalled();
        window.onAck(4);
        window.requestAckIfStalled();
        assertThat(emitted).containsExactly("1", "2?", "3", "4?", "at 4?", "5", "6?", "7");
    }

    @Test
    void anAckThatArrivesLateDoesNotShrinkTheWindow() {
        List<Long> counts = new ArrayList<>();
        SendWindow window = new SendWindow(2, (count, wantsAck, frame) -> counts.add(count));
        window.send(new byte[1]);
        window.send(new byte[1]);
        window.onAck(2);
        window.onAck(1);

        for (int i = 0; i < 3; i++) {
            window.send(new byte[1]);
        }

        assertThat(counts).containsExactly(1L, 2L, 3L, 4L);
    }
}
