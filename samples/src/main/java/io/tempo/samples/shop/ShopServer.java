package io.tempo.samples.shop;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.tempo.TempoException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Serves the carts over HTTP on loopback. Each request has a virtual thread, which calls its cart and waits. */
public final class ShopServer implements AutoCloseable {
    private static final Pattern PATH = Pattern.compile("/carts/([\\w-]{1,64})");
    private static final int BACKLOG = 1024;
    private static final int MOST_BODY_BYTES = 4096;

    private final Function<String, Cart> carts;
    private final ExecutorService handlers = Executors.newVirtualThreadPerTaskExecutor();
    private final HttpServer server;

    private record Answer(int status, String text) {}

    /** A port of 0 means any free port. */
    public ShopServer(int port, Function<String, Cart> carts) throws IOException {
        this.carts = carts;
        InetAddress loopback = InetAddress.getByAddress(new byte[] {127, 0, 0, 1});
        server = HttpServer.create(new InetSocketAddress(loopback, port), BACKLOG);
        server.createContext("/", this::handle);
        server.setExecutor(handlers);
        server.start();
    }

    public URI address() {
        return URI.create("http://127.0.0.1:" + server.getAddress().getPort());
    }

    private void handle(HttpExchange exchange) throws IOException {
        try (exchange) {
            Answer answer = answer(exchange);
            byte[] body = exchange.getRequestMethod().equals("HEAD") ? new byte[0] : answer.text.getBytes(UTF_8);
            exchange.getResponseHeaders().set("Content-Type", "text/plain; charset=utf-8");
            exchange.sendResponseHeaders(answer.status, body.length == 0 ? -1 : body.length);
            exchange.getResponseBody().write(body);
        }
    }

    private Answer answer(HttpExchange exchange) throws IOException {
        Matcher path = PATH.matcher(exchange.getRequestURI().getPath());
        if (!path.matches()) {
            return new Answer(404, "Use /carts/NAME, with a name of up to 64 ASCII letters, digits, '_' and '-'.\n");
        }
        try {
            Cart cart = carts.apply(path.group(1));
            return switch (exchange.getRequestMethod()) {
                case "GET", "HEAD" -> list(cart);
                case "POST" -> add(cart, exchange.getRequestBody().readNBytes(MOST_BODY_BYTES + 1));
                default -> {
                    exchange.getResponseHeaders().set("Allow", "GET, HEAD, POST");
                    yield new Answer(405, "Use GET to see a cart, and POST to add to it.\n");
                }
            };
        } catch (Form.InvalidException e) {
            return new Answer(400, e.getMessage() + "\n");
        } catch (TempoException e) {
            // The cart's node is lost, or the database has failed. The call has taken effect once or not at all.
            exchange.getResponseHeaders().set("Retry-After", "1");
            return new Answer(503, "Send the same request again. " + e.getMessage() + "\n");
        }
    }

    private static Answer list(Cart cart) {
        return new Answer(
                200,
                cart.contents().entrySet().stream()
                        .map(line -> line.getValue() + " " + line.getKey() + "\n")
                        .collect(joining()));
    }

    private static Answer add(Cart cart, byte[] body) {
        if (body.length > MOST_BODY_BYTES) {
            return new Answer(413, "The body may have at most " + MOST_BODY_BYTES + " bytes.\n");
        }
        Form form = Form.parse(new String(body, UTF_8));
        return switch (cart.add(form.id(), form.addition())) {
            case ADDED -> new Answer(204, "");
            case ID_TAKEN -> new Answer(409, "This cart has had another addition with the id " + form.id() + ".\n");
            case FULL -> new Answer(409, "A cart takes at most " + Cart.MOST_ADDITIONS + " additions.\n");
        };
    }

    /** Takes no further request, and returns when those under way have their answers. */
    @Override
    public void close() {
        handlers.close();
        server.stop(0);
    }
}
