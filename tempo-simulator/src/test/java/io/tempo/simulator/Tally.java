package io.tempo.simulator;

import io.tempo.Body;
import io.tempo.Chare;
import io.tempo.Element;
import io.tempo.Keyed;
import io.tempo.KeyedSpec;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** An element for the tests of keyed arrays. */
interface Tally {
    /** Computes for a time, and appends a digit. */
    void work(Duration time, long digit);

    void run(Body<Element<Long, Tally>> code) throws Exception;

    /** Keeps a value that cannot be copied. */
    void keepThread();

    void remove();

    long value();

    long valueOf(long sibling);

    int node();

    static Keyed<Long, Tally> array(Chare creator, String name) {
        return creator.keyed(Tally.class, KeyedSpec.<Long>named(name).locatedBy(key -> key), Simple::new);
    }

    /** The only implementation. */
    final class Simple implements Tally {
        private final Element<Long, Tally> self;
        private final List<Object> kept = new ArrayList<>();
        private long value;

        Simple(Element<Long, Tally> self) {
            this.self = self;
        }

        @Override
        public void work(Duration time, long digit) {
            self.declareWork(time);
            value = 31 * value + digit;
        }

        @Override
        public void run(Body<Element<Long, Tally>> code) throws Exception {
            code.run(self);
        }

        @Override
        public void keepThread() {
            kept.add(Thread.currentThread());
        }

        @Override
        public void remove() {
            self.remove();
        }

        @Override
        public long value() {
            return value + kept.size();
        }

        @Override
        public long valueOf(long sibling) {
            return self.siblings().at(sibling).value();
        }

        @Override
        public int node() {
            return self.node();
        }
    }
}
