package io.tempo.samples.shop;

import static java.util.stream.Collectors.toMap;

import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;

/** Clients of the shop. They repeat each request until it is acknowledged, and keep their own record of the carts. */
public final class Customers implements AutoCloseable {
    private static final List<String> ITEMS = List.of("apple", "bread", "cheese", "tea");
    private static final int FIRST_CARTS = 8;
    private static final int ADDITIONS_FOR_A_NEW_CART = 50;
    private static final Duration RETRY_PAUSE = Duration.ofMillis(200);
    private static final Duration GIVE_UP_AFTER = Duration.ofMinutes(2);

    private final URI shop;
    private final HttpClient client =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    /** Keeps these carts apart from those of earlier runs, which are still in the database. */
    private final String prefix = UUID.randomUUID() + "-";

    private final Map<String, Map<String, Integer>> expected = new ConcurrentHashMap<>();
    private final AtomicLong ids = new AtomicLong();
    private final AtomicLong acknowledged = new AtomicLong();
    private final AtomicLong retries = new AtomicLong();

    public Customers(URI shop) {
        this.shop = shop;
    }

    /** Has {@code count} customers add to random carts while {@code goesOn} says so, and waits for their answers. */
    public void shop(int count, BooleanSupplier goesOn) throws InterruptedException, ExecutionException {
        Callable<Boolean> customer = () -> {
            while (goesOn.getAsBoolean()) {
                addOne();
            }
            return true;
        };
        try (var threads = Executors.newVirtualThreadPerTaskExecutor()) {
            for (Future<Boolean> result : threads.invokeAll(Collections.nCopies(count, customer))) {
                result.get();
            }
        }
    }

    private void addOne() throws IOException, InterruptedException {
        ThreadLocalRandom random = ThreadLocalRandom.current();
        long id = ids.incrementAndGet();
        String cart = prefix + random.nextLong(FIRST_CARTS + id / ADDITIONS_FOR_A_NEW_CART);
        String item = ITEMS.get(random.nextInt(ITEMS.size()));
        int quantity = random.nextInt(1, 10);
        String form = "id=" + id + "&item=" + item + "&quantity=" + quantity;
        send(requestTo(cart).POST(HttpRequest.BodyPublishers.ofString(form)));
        expected.computeIfAbsent(cart, name -> new ConcurrentHashMap<>()).merge(item, quantity, Integer::sum);
        acknowledged.incrementAndGet();
    }

    /** Reads all carts, and describes each that differs from the record. Call it when no customer shops. */
    public List<String> wrongCarts() throws IOException, InterruptedException {
        List<String> wrong = new ArrayList<>();
        for (Map.Entry<String, Map<String, Integer>> cart : expected.entrySet()) {
            Map<String, Integer> found = send(requestTo(cart.getKey()))
                    .lines()
                    .map(line -> line.split(" ", 2))
                    .collect(toMap(words -> words[1], words -> Integer.valueOf(words[0])));
            if (!found.equals(cart.getValue())) {
                wrong.add("The cart " + cart.getKey() + " holds " + found + ", and should hold " + cart.getValue());
            }
        }
        return wrong;
    }

    private HttpRequest.Builder requestTo(String cart) {
        return HttpRequest.newBuilder(shop.resolve("/carts/" + cart)).timeout(GIVE_UP_AFTER);
    }

    private String send(HttpRequest.Builder request) throws IOException, InterruptedException {
        Instant deadline = Instant.now().plus(GIVE_UP_AFTER);
        while (true) {
            String problem;
            try {
                HttpResponse<String> response = client.send(request.build(), HttpResponse.BodyHandlers.ofString());
                if (response.statusCode() / 100 == 2) {
                    return response.body();
                }
                problem = response.statusCode() + " " + response.body();
                if (response.statusCode() != 503) {
                    throw new IllegalStateException("The shop has refused a request: " + problem);
                }
            } catch (IOException noAnswer) {
                problem = noAnswer.toString();
            }
            if (Instant.now().isAfter(deadline)) {
                throw new IOException("The shop at " + shop + " keeps failing: " + problem);
            }
            retries.incrementAndGet();
            Thread.sleep(RETRY_PAUSE);
        }
    }

    public long acknowledged() {
        return acknowledged.get();
    }

    @Override
    public String toString() {
        return "additions = " + acknowledged + ", carts = " + expected.size() + ", retries = " + retries;
    }

    @Override
    public void close() {
        client.shutdownNow();
    }
}
