package io.tempo.internal;

import com.typesafe.config.Config;
import io.tempo.spi.Environment;
import io.tempo.spi.NodeProcess;
import io.tempo.spi.Scheduler;
import io.tempo.spi.Transport;
import io.tempo.spi.Wire;
import java.time.Instant;
import java.util.concurrent.ThreadLocalRandom;

/** A job of one node, in this JVM. */
final class LocalTransport implements Transport {
    @Override
    public String name() {
        return "local";
    }

    @Override
    public Environment open(Config config, ClassLoader classLoader) {
        return new Environment(
                ThreadLocalRandom.current().nextInt(),
                config,
                classLoader,
                Scheduler.onVirtualThreads(Instant.now()),
                new NoWire());
    }

    private static final class NoWire implements Wire {
        @Override
        public int node() {
            return 0;
        }

        @Override
        public int nodes() {
            return 1;
        }

        @Override
        public NodeProcess process() {
            return NodeProcess.ofThisJvm();
        }

        @Override
        public int maxFrameBytes() {
            return 1 << 16;
        }

        @Override
        public void listen(Wire.Listener listener) {}

        @Override
        public void send(int node, byte[] frame) {
            throw new IllegalArgumentException("A local job has no node " + node + ".");
        }

        @Override
        public void close() {}
    }
}
