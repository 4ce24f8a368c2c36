package io.tempo.contract;

import static org.assertj.core.api.Assertions.assertThat;

import com.typesafe.config.ConfigFactory;
import io.tempo.Op;
import io.tempo.Steps;
import io.tempo.Tag;
import io.tempo.Tempo;
import java.time.Duration;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Members that compute alike stay about where they are, on two real JVMs, however unevenly they wait. */
class BalancedLoadTest {
    private static final int MEMBERS = 400;
    private static final int MOST_ON_A_NODE = 260;
    private static final int SENDS = 8;
    private static final Tag<byte[]> BLOCK = Tag.of("block");

    @AutoClose
    private static final Tempo tempo =
            Tempo.start(ConfigFactory.parseString("tempo { nodes = 2, balance.period = 200ms }"));

    private static int mostOnANode(int steps, Steps.Step<Integer> step) {
        return tempo.compute(MEMBERS, Steps.<Integer>of(steps, self -> 0, (self, most, number) -> {
                    step.run(self, most, number);
                    int onSecond = self.allreduce(self.node(), Op.sum());
                    return Math.max(most, Math.max(onSecond, MEMBERS - onSecond));
                }))
                .getFirst();
    }

    @Test
    void aBlockedSendIsNoLoad() {
        assertThat(mostOnANode(40, (self, most, step) -> {
                    int opposite = (self.index() + MEMBERS / 2) % MEMBERS;
                    for (int send = 0; send < SENDS; send++) {
                        self.send(opposite, BLOCK, new byte[16 << 10]);
                    }
                    for (int send = 0; send < SENDS; send++) {
                        self.receive(opposite, BLOCK);
                    }
                    return most;
                }))
                .isLessThanOrEqualTo(MOST_ON_A_NODE);
    }

    @Test
    void aWaitOutsideTempoIsNoLoad() {
        assertThat(mostOnANode(12, (self, most, step) -> {
                    Thread.sleep(Duration.ofMillis(self.index() < MEMBERS / 2 ? 100 : 1));
                    return most;
                }))
                .isLessThanOrEqualTo(MOST_ON_A_NODE);
    }
}
