package io.tempo.samples.shop;

import io.tempo.Keyed;
import io.tempo.Tempo;
import io.tempo.samples.Sample;
import io.tempo.samples.support.BadInputException;
import java.io.IOException;
import java.io.PrintWriter;
import java.net.BindException;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/**
 * Shopping carts behind an HTTP server. Each {@link Cart} is a stored element, so it outlives its node and the job. With
 * {@code --port} the shop serves until SIGTERM. Without it, {@link Customers} shop for a moment and check their carts.
 */
@Command(name = "shop", description = "Serves shopping carts over HTTP: stored elements, safe retries, draining.")
public final class Shop implements Sample {
    private static final int ADDITIONS = 500;

    @Option(names = "--port", paramLabel = "PORT", description = "Serve at this port of 127.0.0.1 until SIGTERM.")
    private @Nullable Integer port;

    @Option(names = "--unstored", description = "Keep the carts only in memory.")
    private boolean isUnstored;

    @Override
    public void readInput() {
        if (port != null && (port < 0 || port > 65_535)) {
            throw new BadInputException("--port must be from 0 to 65535, but is " + port + ".");
        }
    }

    @Override
    public boolean run(Tempo tempo, int elements, PrintWriter out) throws Exception {
        Keyed<String, Cart> carts = isUnstored ? Cart.unstored(tempo) : Cart.stored(tempo);
        if (port != null) {
            serve(tempo, carts, port, out);
            return true;
        }
        try (ShopServer server = new ShopServer(0, carts::at);
                Customers customers = new Customers(server.address())) {
            AtomicInteger left = new AtomicInteger(ADDITIONS);
            customers.shop(elements, () -> left.getAndDecrement() > 0);
            List<String> wrong = customers.wrongCarts();
            out.println(customers);
            wrong.forEach(out::println);
            return wrong.isEmpty();
        }
    }

    private static void serve(Tempo tempo, Keyed<String, Cart> carts, int port, PrintWriter out) throws IOException {
        try (ShopServer server = new ShopServer(port, carts::at)) {
            out.println("listening at " + server.address());
            tempo.awaitShutdown();
        } catch (BindException e) {
            throw new BadInputException("The shop cannot listen at port " + port + ": " + e.getMessage());
        }
        out.println("drained");
    }

    @Override
    public int defaultElements(Tempo tempo) {
        return 16;
    }

    @Override
    public boolean endsWithItsOwnLine() {
        return port != null;
    }
}
