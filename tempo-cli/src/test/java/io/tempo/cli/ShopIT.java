package io.tempo.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.tempo.samples.shop.Customers;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The short form of {@code scripts/shop}, on SQLite. */
class ShopIT extends InFolder {
    private static final int ADDITIONS_BETWEEN_FAULTS = 150;

    private final int port = freePort();
    private final List<ProcessHandle> started = new ArrayList<>();

    /** The port is below those that the system hands out, so that no connection takes it while the shop is down. */
    private static int freePort() {
        while (true) {
            int port = ThreadLocalRandom.current().nextInt(5000, 7000);
            try (ServerSocket socket = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
                return socket.getLocalPort();
            } catch (IOException taken) {
                // Try another.
            }
        }
    }

    private Process startShop(int nodes) throws IOException {
        ProcessBuilder builder = new ProcessBuilder(
                        Shell.HOME.resolve("bin/tempo").toString(),
                        "sample",
                        "shop",
                        "--port=" + port,
                        "--nodes=" + nodes,
                        "--jvm=-XX:TieredStopAtLevel=1",
                        "-Djava.io.tmpdir=" + shell.folder(),
                        "-Dtempo.cluster.failure-timeout=30s",
                        "-Dtempo.cluster.on-worker-loss=continue")
                .directory(shell.folder().toFile())
                .redirectError(ProcessBuilder.Redirect.INHERIT);
        builder.environment().put("JAVA_HOME", System.getProperty("java.home"));
        Process shop = builder.start();
        started.add(shop.toHandle());
        assertThat(shop.inputReader().lines().anyMatch(line -> line.startsWith("listening")))
                .isTrue();
        shop.children().forEach(started::add);
        return shop;
    }

    @AfterEach
    void killAll() {
        started.forEach(ProcessHandle::destroyForcibly);
    }

    private static void awaitProgress(Customers customers) throws InterruptedException {
        long goal = customers.acknowledged() + ADDITIONS_BETWEEN_FAULTS;
        while (customers.acknowledged() < goal) {
            Thread.sleep(10);
        }
    }

    @Test
    void noAcknowledgedAdditionIsLostOrDoubledWhenAWorkerAndThenTheJobAreKilled() throws Exception {
        AtomicBoolean goesOn = new AtomicBoolean(true);
        try (Customers customers = new Customers(URI.create("http://127.0.0.1:" + port))) {
            FutureTask<Boolean> load = new FutureTask<>(() -> {
                customers.shop(16, goesOn::get);
                return true;
            });
            Process first = startShop(2);
            Thread.ofVirtual().start(load);
            awaitProgress(customers);

            first.children().forEach(ProcessHandle::destroyForcibly);
            awaitProgress(customers);

            first.destroyForcibly().waitFor();
            Process second = startShop(1);
            awaitProgress(customers);
            goesOn.set(false);
            load.get();
            assertThat(customers.wrongCarts()).isEmpty();

            // Process.destroy would also close the pipe.
            second.toHandle().destroy();
            assertThat(second.inputReader().lines()).containsExactly("drained");
            assertThat(second.waitFor()).isEqualTo(143);
        } finally {
            goesOn.set(false);
        }
    }
}
