package io.tempo.benchmarks;

import static io.tempo.benchmarks.Laps.check;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNull;

import com.typesafe.config.ConfigFactory;
import io.tempo.Tempo;
import io.tempo.samples.shop.Cart;
import io.tempo.samples.shop.ShopServer;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Function;
import java.util.stream.LongStream;
import org.apache.commons.io.FileUtils;

/**
 * Both sides of the {@link ShopRow}s. Each client fills one cart after another, and waits for each answer. It prints the
 * calls a second, and the 99th percentile of their milliseconds.
 */
public final class ShopWork {
    static final int CLIENTS = 64;

    private static final int ADDITIONS_A_CART = 20;
    private static final List<String> ITEMS = List.of("apple", "bread", "cheese", "tea");
    private static final long WARM_UP_NANOS =
            Laps.IS_TINY ? 0 : Long.getLong("benchmarks.warm-up-ms", 18_000) * 1_000_000;
    private static final long TIMED_NANOS = Laps.IS_TINY ? 1 : 3_000_000_000L;

    private interface Client extends AutoCloseable {
        void add(String cart, String id, String item) throws IOException;

        @Override
        default void close() throws IOException {}
    }

    private ShopWork() {}

    /** Takes "direct" or "http"; "sqlite" or "postgresql"; and "stored", "unstored" or the peer's number of connections. */
    public static void main(String[] arguments) throws Exception {
        Arrays.stream(measure(arguments[0].equals("http"), arguments[1], arguments[2]))
                .forEach(System.out::println);
    }

    static double[] measure(boolean isOverHttp, String database, String side) throws Exception {
        Path folder = Files.createTempDirectory("shop");
        String url = database.equals("sqlite")
                ? "jdbc:sqlite:" + folder.resolve("shop.db")
                : requireNonNull(System.getenv("POSTGRESQL_URL"));
        try {
            if (side.equals("stored") || side.equals("unstored")) {
                try (Tempo tempo = Tempo.start(ConfigFactory.parseMap(Map.of("tempo.store.url", url)))) {
                    return measure(isOverHttp, (side.equals("stored") ? Cart.stored(tempo) : Cart.unstored(tempo))::at);
                }
            }
            try (JdbcCarts carts = new JdbcCarts(url, Integer.parseInt(side))) {
                return measure(isOverHttp, carts::at);
            }
        } finally {
            FileUtils.deleteDirectory(folder.toFile());
        }
    }

    private static double[] measure(boolean isOverHttp, Function<String, Cart> carts) throws Exception {
        if (isOverHttp) {
            try (ShopServer server = new ShopServer(0, carts)) {
                return measure(carts, () -> new HttpConnection(server.address()));
            }
        }
        Client direct =
                (cart, id, item) -> check(carts.apply(cart).add(id, new Cart.Addition(item, 1)) == Cart.Outcome.ADDED);
        return measure(carts, () -> direct);
    }

    private static double[] measure(Function<String, Cart> carts, Callable<Client> connect) throws Exception {
        long startNanos = System.nanoTime() + WARM_UP_NANOS;
        List<Future<long[]>> clients = new ArrayList<>();
        try (var threads = Executors.newVirtualThreadPerTaskExecutor()) {
            for (int number = 0; number < CLIENTS; number++) {
                String name = "client" + number + "-";
                clients.add(threads.submit(() -> {
                    try (Client client = connect.call()) {
                        return shop(client, name, startNanos, carts);
                    }
                }));
            }
        }
        LongStream.Builder all = LongStream.builder();
        for (Future<long[]> client : clients) {
            Arrays.stream(client.get()).forEach(all);
        }
        long[] nanos = all.build().sorted().toArray();
        return new double[] {nanos.length * 1e9 / TIMED_NANOS, nanos[(int) (nanos.length * 99L / 100)] / 1e6};
    }

    /** Returns the time of each call that has ended in the timed stretch, and of the one that was under way at its end. */
    private static long[] shop(Client client, String name, long startNanos, Function<String, Cart> carts)
            throws IOException {
        LongStream.Builder nanos = LongStream.builder();
        int calls = 0;
        String cart;
        long afterNanos;
        do {
            cart = name + calls / ADDITIONS_A_CART;
            long beforeNanos = System.nanoTime();
            client.add(cart, Integer.toString(calls), ITEMS.get(calls % ITEMS.size()));
            afterNanos = System.nanoTime();
            calls++;
            if (afterNanos - startNanos >= 0) {
                nanos.add(afterNanos - beforeNanos);
            }
        } while (afterNanos - startNanos < TIMED_NANOS);
        int inLastCart = carts.apply(cart).contents().values().stream()
                .mapToInt(Integer::intValue)
                .sum();
        check(inLastCart == (calls - 1) % ADDITIONS_A_CART + 1);
        return nanos.build().toArray();
    }

    /** The JDK's own client would take more of the shared cores than the server does. */
    private static final class HttpConnection implements Client {
        private final Socket socket;
        private final BufferedReader answers;

        HttpConnection(URI shop) throws IOException {
            socket = new Socket(shop.getHost(), shop.getPort());
            answers = new BufferedReader(new InputStreamReader(socket.getInputStream(), US_ASCII));
        }

        @Override
        public void add(String cart, String id, String item) throws IOException {
            String form = "id=" + id + "&item=" + item + "&quantity=1";
            String head = "POST /carts/" + cart + " HTTP/1.1\r\nHost: shop\r\nContent-Length: " + form.length();
            socket.getOutputStream().write((head + "\r\n\r\n" + form).getBytes(US_ASCII));
            String line = answers.readLine();
            check(line != null && line.startsWith("HTTP/1.1 204"));
            while (line != null && !line.isEmpty()) {
                line = answers.readLine();
            }
        }

        @Override
        public void close() throws IOException {
            socket.close();
        }
    }
}
