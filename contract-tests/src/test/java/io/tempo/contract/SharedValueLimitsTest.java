package io.tempo.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tempo.ChareProxy;
import io.tempo.LimitExceededException;
import io.tempo.Tag;
import io.tempo.Tempo;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A value that is not copied fills a mailbox all the same. */
class SharedValueLimitsTest {
    private static final Tag<Page> PAGE = Tag.of("page");

    private record Page(List<String> lines) {}

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void unreadValuesThatAreSharedOrTransferredReachTheLimit(boolean isTransferred) {
        try (Tempo tempo = Setup.ONE_JVM.start("tempo.limits { unread-bytes = 8MiB, send-delay = 1ms }")) {
            ChareProxy neverReceives = tempo.spawn(self -> self.receive(Contract.NEVER));
            AtomicInteger sent = new AtomicInteger();
            assertThatThrownBy(() -> {
                        for (; sent.get() < 50; sent.incrementAndGet()) {
                            Page page = new Page(List.of("x".repeat(1 << 20)));
                            if (isTransferred) {
                                tempo.transfer(neverReceives, PAGE, page);
                            } else {
                                tempo.send(neverReceives, PAGE, page);
                            }
                        }
                    })
                    .isInstanceOf(LimitExceededException.class)
                    .hasMessageContaining("tempo.limits.unread-bytes");
            assertThat(sent.get()).isBetween(7, 9);
            tempo.stop(neverReceives);
        }
    }
}
