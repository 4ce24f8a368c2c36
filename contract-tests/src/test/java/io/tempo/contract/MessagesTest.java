package io.tempo.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tempo.ArrayProxy;
import io.tempo.ChareProxy;
import io.tempo.Inbox;
import io.tempo.Match;
import io.tempo.Message;
import io.tempo.Select;
import io.tempo.Tag;
import io.tempo.Tempo;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class MessagesTest extends Contract {
    private static final Tag<Object> ANYTHING = Tag.of("anything");
    private static final Tag<byte[]> BYTES = Tag.of("bytes");

    @Test
    void aRingPassesEachMemberItsNeighboursIndex() {
        List<Integer> received = tempo.compute(1000, self -> {
            self.send((self.index() + 1) % self.size(), NUMBER, self.index());
            return self.receive(NUMBER);
        });
        assertThat(received)
                .isEqualTo(
                        IntStream.range(0, 1000).mapToObj(i -> (i + 999) % 1000).toList());
    }

    @Test
    void aReceiveTakesTheOldestMatchAndLeavesTheRest() {
        ChareProxy main = tempo.proxy();
        ChareProxy sender = tempo.spawn(far, self -> {
            self.send(main, NUMBER.at(7), 1);
            self.send(main, NUMBER, 2);
            self.send(main, TEXT, "three");
            self.send(main, NUMBER.at(0), 4);
            self.send(main, NUMBER, 5);
            self.send(main, NUMBER.at(7), 6);
        });
        tempo.join(sender);
        tempo.send(main, NUMBER, 7);

        assertThat(tempo.receive(NUMBER.from(main))).isEqualTo(7);
        assertThat(tempo.receive(NUMBER.at(0))).isEqualTo(4);
        assertThat(tempo.receive(NUMBER)).isEqualTo(2);
        assertThat(tempo.receiveMessage(NUMBER.anyKey())).isEqualTo(new Message<>(sender, NUMBER.at(7), 1));
        assertThat(tempo.<Object>receive(Match.anyOf(NUMBER.at(7), TEXT))).isEqualTo("three");
        assertThat(tempo.receive(NUMBER.anyKey().from(sender))).isEqualTo(5);
        assertThat(tempo.probe(NUMBER)).isFalse();
        assertThat(tempo.probe(NUMBER.at(7))).isTrue();
        assertThat((Object) tempo.receive(Match.any())).isEqualTo(6);
    }

    @Test
    @FewSeeds(oneIn = 10)
    void sendTransferAndSendAllShareOneOrder() {
        int count = 3000;
        ArrayProxy receivers = tempo.array(5, self -> {
            for (int expected = 0; expected < count; expected++) {
                assertThat(self.receive(NUMBER)).isEqualTo(expected);
            }
        });
        tempo.spawn(far, self -> {
            for (int number = 0; number < count; number += 3) {
                self.sendAll(receivers, NUMBER, number);
                for (ChareProxy receiver : receivers) {
                    self.send(receiver, NUMBER, number + 1);
                    self.transfer(receiver, NUMBER, number + 2);
                }
            }
        });
        tempo.join(receivers);
    }

    @Test
    @FewSeeds(oneIn = 50)
    void manySendersLoseDoubleAndReorderNothing() {
        int each = 5000;
        ChareProxy main = tempo.proxy();
        ArrayProxy senders = tempo.array(12, self -> {
            for (int number = 0; number < each; number++) {
                self.send(main, NUMBER, number);
            }
        });
        int[] expected = new int[senders.size()];
        for (int i = 0; i < each * senders.size(); i++) {
            Message<Integer> message = tempo.receiveMessage(NUMBER);
            assertThat(message.value()).isEqualTo(expected[senders.indexOf(message.source())]++);
        }
    }

    @Test
    @FewSeeds(oneIn = 50)
    void everyoneCanSendAMebibyteToEveryoneBeforeAnyoneReceives() {
        run(6, self -> {
            for (int to = 0; to < self.size(); to++) {
                self.send(to, BYTES, noise(1 << 20, self.index() * 10 + to));
            }
            for (int from = 0; from < self.size(); from++) {
                assertThat(Arrays.mismatch(self.receive(from, BYTES), noise(1 << 20, from * 10 + self.index())))
                        .isEqualTo(-1);
            }
        });
    }

    @Test
    @FewSeeds(oneIn = 100)
    void aSmallMessageNeverOvertakesALargeOne() {
        int[] lengths = {255 << 10, 1, 257 << 10, 1, 3 << 20, 1, 64 << 20, 1};
        ChareProxy main = tempo.proxy();
        tempo.spawn(far, self -> {
            for (int i = 0; i < lengths.length; i++) {
                self.send(main, BYTES, noise(lengths[i], i));
            }
        });
        for (int i = 0; i < lengths.length; i++) {
            assertThat(Arrays.mismatch(tempo.receive(BYTES), noise(lengths[i], i)))
                    .isEqualTo(-1);
        }
    }

    private static byte[] noise(int length, int seed) {
        byte[] bytes = new byte[length];
        new SplittableRandom(seed).nextBytes(bytes);
        return bytes;
    }

    @Test
    void anyTagNameAndKeySurvivesTheTrip() {
        List<Tag<Object>> tags = List.of(
                Tag.of(""),
                Tag.of("温度\0" + (char) 0xD800),
                Tag.of("x".repeat(70_000)),
                ANYTHING.at(Long.MIN_VALUE),
                ANYTHING.at(0));
        ChareProxy echo = tempo.spawn(far, self -> {
            for (int i = 0; i < 5; i++) {
                Message<?> message = self.receiveMessage(Match.any());
                self.send(message.source(), message.tag(), null);
            }
        });
        for (Tag<Object> tag : tags) {
            tempo.send(echo, tag, null);
            assertThat(tempo.receiveMessage(tag)).isEqualTo(new Message<>(echo, tag, null));
        }
    }

    @Test
    @FewSeeds(oneIn = 20)
    void aPollThatTimesOutAsItsMessageArrivesNeverLosesIt() {
        int count = 1500;
        ChareProxy echo = tempo.spawn(far, self -> {
            for (int i = 0; i < count; i++) {
                Message<Integer> message = self.receiveMessage(NUMBER);
                self.send(message.source(), NUMBER, message.value());
            }
        });
        Random random = new Random(9);
        for (int number = 0; number < count; number++) {
            tempo.send(echo, NUMBER, number);
            Optional<Message<Integer>> polled =
                    tempo.poll(NUMBER, Duration.ofNanos(random.nextInt(1 << random.nextInt(20))));
            assertThat(polled.orElseGet(() -> tempo.receiveMessage(NUMBER)).value())
                    .isEqualTo(number);
        }
    }

    @Test
    @FewSeeds(oneIn = 200)
    void interruptRacingDeliveryNeverLosesTheMessage() throws Exception {
        Random random = new Random(9);
        try (Inbox inbox = tempo.inbox()) {
            ChareProxy address = inbox.proxy();
            for (int round = 0; round < 300; round++) {
                int number = round;
                CompletableFuture<Integer> received = new CompletableFuture<>();
                Thread host = Thread.ofPlatform().start(() -> {
                    try {
                        received.complete(inbox.receive(NUMBER));
                    } catch (CancellationException interrupted) {
                        received.complete(Thread.interrupted() ? inbox.receive(NUMBER) : -1);
                    }
                });
                tempo.spawn(far, self -> self.send(address, NUMBER, number));
                LockSupport.parkNanos(random.nextInt(1 << random.nextInt(20)));
                host.interrupt();
                host.join();
                assertThat(received.getNow(null)).isEqualTo(number);
            }
        }
    }

    @Test
    void pollWaitsOutItsTimeAndTakesAnyDuration() {
        Duration before = tempo.now();
        assertThat(tempo.poll(NEVER, MOMENT)).isEmpty();
        assertThat(tempo.now().minus(before)).isGreaterThanOrEqualTo(MOMENT);
        assertThat(tempo.poll(NEVER, Duration.ofSeconds(Long.MIN_VALUE))).isEmpty();

        ChareProxy main = tempo.proxy();
        tempo.spawn(far, self -> {
            self.sleep(MOMENT);
            self.send(main, NUMBER, 1);
        });
        assertThat(tempo.poll(NUMBER, Duration.ofSeconds(Long.MAX_VALUE))).isPresent();
    }

    @Test
    void membersThatLoopOnProbeDoNotStarveOneThatSleeps() {
        run(8 * Runtime.getRuntime().availableProcessors(), self -> {
            if (self.index() == 0) {
                self.sleep(MOMENT);
                self.sendAll(self.collection(), GO, true);
            }
            while (self.index() % 2 == 0
                    ? !self.probe(GO)
                    : self.poll(GO, Duration.ZERO).isEmpty()) {
                Thread.onSpinWait();
            }
        });
    }

    @Test
    void selectGivesTheOldestMessageToTheFirstCaseThatFits() throws Exception {
        ChareProxy main = tempo.proxy();
        tempo.join(tempo.spawn(far, self -> {
            self.send(main, GO, true);
            self.send(main, TEXT, "a");
            self.send(main, NUMBER.at(2), 2);
            self.send(main, NUMBER.at(1), 1);
        }));
        List<String> log = new ArrayList<>();
        Select select = tempo.select()
                .on(NUMBER.at(1), message -> log.add("one"))
                .on(
                        NUMBER.anyKey(),
                        message -> log.add("key " + message.tag().key().getAsLong()))
                .on(TEXT, message -> log.add(message.value()))
                .after(MOMENT, () -> log.add("silence"));
        select.until(() -> true);
        assertThat(log).isEmpty();
        select.until(() -> log.contains("silence"));
        assertThat(log).containsExactly("a", "key 2", "one", "silence");

        IOException thrown = new IOException("from the handler");
        assertThatThrownBy(() -> tempo.select()
                        .on(GO, message -> {
                            throw thrown;
                        })
                        .once())
                .isSameAs(thrown);
    }

    @Test
    void aMessageToAnEndedChareIsDropped() {
        ChareProxy ended = tempo.spawn(far, self -> {});
        ArrayProxy gone = tempo.array(4, self -> {});
        tempo.awaitAll();
        tempo.send(ended, NUMBER, 1);
        tempo.sendAll(gone, NUMBER, 1);
        assertThat(tempo.fork(far, self -> self.probe(Match.any())).await()).isFalse();
    }

    @Test
    void aWrongArgumentIsRefusedAtTheCall() {
        assertThatThrownBy(() -> NUMBER.at(1).at(2)).isInstanceOf(IllegalStateException.class);
        assertThatThrownBy(() -> tempo.spawn(tempo.nodes(), self -> {})).isInstanceOf(IllegalArgumentException.class);
        assertThatThrownBy(() -> tempo.array(0, self -> {})).isInstanceOf(IllegalArgumentException.class);
        assertThatThrownBy(() -> tempo.select().once()).isInstanceOf(IllegalStateException.class);
        assertThatThrownBy(() -> tempo.send(new ChareProxy() {}, NUMBER, 1))
                .isInstanceOf(IllegalArgumentException.class);
        try (Tempo other = Tempo.start()) {
            assertThatThrownBy(() -> tempo.send(other.proxy(), NUMBER, 1))
                    .isInstanceOf(IllegalArgumentException.class)
                    .hasMessageContaining("job");
        }
        assertThat(failureOf(2, self -> self.send(2, NUMBER, 1)).getCause())
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining("0 to 1");
    }
}
