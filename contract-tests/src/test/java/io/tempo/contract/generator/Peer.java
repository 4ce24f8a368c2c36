package io.tempo.contract.generator;

import io.tempo.Computation;
import io.tempo.Element;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** An element of a {@link PhasedProgram}. Its values would show a call that was lost, doubled or overtaken. */
interface Peer {
    /** Only the main chare calls it, so its order is fixed. */
    void append(long value);

    /** Passes a token on. Each peer checks that the tokens from each other peer come in order. */
    void hop(long from, long number, long token, int hopsLeft);

    /** Runs any code, and adds its result to a sum. */
    void run(Computation<Element<Long, Peer>, Long> code) throws Exception;

    long value();

    /** Has a fork compute the sum of the key and {@code value}. */
    CompletableFuture<Long> plusKey(long value);

    /** The only implementation. */
    final class Simple implements Peer {
        static final int KEYS = 12;

        private final Element<Long, Peer> self;
        private final Map<Long, Long> sentTo = new HashMap<>();
        private final Map<Long, Long> receivedFrom = new HashMap<>();
        private long sequence;
        private long sum;

        Simple(Element<Long, Peer> self) {
            this.self = self;
        }

        @Override
        public void append(long value) {
            sequence = Turn.mix(sequence, value);
        }

        @Override
        public void hop(long from, long number, long token, int hopsLeft) {
            if (from >= 0 && receivedFrom.merge(from, 1L, Long::sum) != number) {
                throw new AssertionError(self + " got token " + number + " from " + from + " out of order");
            }
            sum += token;
            // The heavy keys depend on the token's phase, so that the balancer keeps moving the boundaries.
            self.declareWork(Duration.ofNanos(self.key() / 4 == Math.floorMod(token >> 32, 3) ? 60_000 : 2_000));
            if (hopsLeft > 0) {
                long next = Math.floorMod(token + 5 * self.key() + hopsLeft, KEYS);
                self.siblings().at(next).hop(self.key(), sentTo.merge(next, 1L, Long::sum), token, hopsLeft - 1);
            }
        }

        @Override
        public void run(Computation<Element<Long, Peer>, Long> code) throws Exception {
            sum += code.run(self);
        }

        @Override
        public CompletableFuture<Long> plusKey(long value) {
            long key = self.key();
            return self.<Long>forkRetried(2, fork -> key + value).toFuture();
        }

        @Override
        public long value() {
            return Turn.mix(sequence, sum);
        }
    }
}
