package io.tempo.samples.shop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.typesafe.config.ConfigFactory;
import io.tempo.Keyed;
import io.tempo.Tempo;
import io.tempo.TempoException;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ShopServerTest {
    private static final String TEA = "id=1&item=tea&quantity=2";

    @AutoClose
    private static final HttpClient client = HttpClient.newHttpClient();

    private static Tempo tempo;
    private static Keyed<String, Cart> carts;
    private static ShopServer shop;

    private static Tempo start(Path folder) {
        return Tempo.start(ConfigFactory.parseMap(Map.of("tempo.store.url", "jdbc:sqlite:" + folder.resolve("db"))));
    }

    @BeforeAll
    static void open(@TempDir Path folder) throws IOException {
        tempo = start(folder);
        carts = Cart.stored(tempo);
        shop = new ShopServer(0, carts::at);
    }

    @AfterAll
    static void close() {
        shop.close();
        tempo.close();
    }

    private static CompletableFuture<String> begin(ShopServer server, String method, String path, String body) {
        HttpRequest request = HttpRequest.newBuilder(server.address().resolve(path))
                .method(method, HttpRequest.BodyPublishers.ofString(body))
                .build();
        return client.sendAsync(request, HttpResponse.BodyHandlers.ofString())
                .thenApply(response -> (response.statusCode() + " " + response.body()).strip());
    }

    private static String send(String method, String path, String body) {
        return begin(shop, method, path, body).join();
    }

    @Test
    void theSampleChecksItself(@TempDir Path folder) throws Exception {
        StringWriter output = new StringWriter();
        try (Tempo own = start(folder)) {
            assertThat(new Shop().run(own, 5, new PrintWriter(output))).isTrue();
        }
        assertThat(output.toString()).startsWith("additions = 500");
    }

    @Test
    void aRepeatedRequestAddsOnceAndItsIdServesNoOther() {
        assertThat(send("POST", "/carts/ann", TEA)).isEqualTo("204");
        assertThat(send("POST", "/carts/ann", TEA + "\r\n")).isEqualTo("204");
        assertThat(send("POST", "/carts/ann", "id=1&item=tea&quantity=3")).startsWith("409");
        assertThat(send("POST", "/carts/ann", "quantity=3&item=tea&id=2")).isEqualTo("204");
        assertThat(send("POST", "/carts/ann", "id=3&item=caf%C3%A9+noir&quantity=1"))
                .isEqualTo("204");

        assertThat(send("GET", "/carts/ann", "")).isEqualTo("200 1 café noir\n5 tea");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            GET  | /carts/     | ''                               | 404 Use /carts/NAME
            GET  | /carts/a/b  | ''                               | 404 Use /carts/NAME
            PUT  | /carts/bob  | id=1&item=tea&quantity=2         | 405 Use GET
            POST | /carts/bob  | ''                               | 400 The body must be a form
            POST | /carts/bob  | {"id": 1}                        | 400 The body must be a form
            POST | /carts/bob  | id=1&id=2&item=tea&quantity=2    | 400 The body must be a form
            POST | /carts/bob  | item=tea&quantity=2              | 400 The field id
            POST | /carts/bob  | id=1&item=a%0Ab&quantity=2       | 400 The field item
            POST | /carts/bob  | id=1&item=caf%E9&quantity=2      | 400 The field item
            POST | /carts/bob  | id=1&item=100%&quantity=2        | 400 A % in the form
            POST | /carts/bob  | id=1&item=tea&quantity=-1        | 400 The field quantity
            POST | /carts/bob  | id=1&item=tea&quantity=1.5       | 400 The field quantity
            POST | /carts/bob  | id=1&item=tea&quantity=9999999999 | 400 The field quantity
            """)
    void aBadRequestIsToldWhatIsWrongAndStoresNothing(String method, String path, String body, String answer) {
        long before = carts.size();

        assertThat(send(method, path, body)).startsWith(answer);
        assertThat(send("GET", "/carts/bob", "")).isEqualTo("200");
        assertThat(carts.size()).isEqualTo(before);
    }

    @Test
    void aLongBodyAndAFullCartAreRefused() throws IOException {
        assertThat(send("POST", "/carts/long", "x".repeat(5000))).startsWith("413");

        Cart full = Cart.unstored(tempo).at("full");
        for (int id = 1; id <= Cart.MOST_ADDITIONS; id++) {
            full.add("" + id, new Cart.Addition("tea", 2));
        }
        try (ShopServer server = new ShopServer(0, name -> full)) {
            assertThat(begin(server, "POST", "/carts/full", "id=0&item=tea&quantity=2")
                            .join())
                    .startsWith("409 A cart takes");
            assertThat(begin(server, "POST", "/carts/full", TEA).join()).isEqualTo("204");
        }
    }

    /** Returns carts whose additions go through {@code add}, which gets the real call. */
    private static Function<String, Cart> intercepted(Function<Runnable, Cart.Outcome> add) {
        return name -> new Cart() {
            @Override
            public Outcome add(String id, Addition addition) {
                return add.apply(() -> carts.at(name).add(id, addition));
            }

            @Override
            public Map<String, Integer> contents() {
                return carts.at(name).contents();
            }
        };
    }

    @Test
    void customersRetryALostAnswerAndNoticeALostAddition() throws Exception {
        AtomicInteger calls = new AtomicInteger();
        try (ShopServer server = new ShopServer(0, intercepted(call -> {
                    int number = calls.incrementAndGet();
                    if (number != 3) {
                        call.run();
                    }
                    if (number == 1) {
                        throw new TempoException("The answer is lost.");
                    }
                    return Cart.Outcome.ADDED;
                }));
                Customers customers = new Customers(server.address())) {
            customers.shop(1, () -> customers.acknowledged() < 1);
            assertThat(customers.wrongCarts()).isEmpty();

            customers.shop(1, () -> customers.acknowledged() < 2);
            assertThat(customers.wrongCarts()).hasSize(1);
        }
    }

    @Test
    void closingAnswersTheRequestUnderWayAndTakesNoOther() throws Exception {
        CompletableFuture<Boolean> begun = new CompletableFuture<>();
        CompletableFuture<Cart.Outcome> outcome = new CompletableFuture<>();
        ShopServer server = new ShopServer(0, intercepted(call -> {
            begun.complete(true);
            return outcome.join();
        }));
        CompletableFuture<String> underWay = begin(server, "POST", "/carts/late", TEA);
        begun.join();

        Thread closer = Thread.ofPlatform().start(server::close);
        assertThatThrownBy(() -> {
                    while (true) {
                        begin(server, "GET", "/", "").join();
                    }
                })
                .hasCauseInstanceOf(IOException.class);
        outcome.complete(Cart.Outcome.ADDED);

        assertThat(underWay.join()).isEqualTo("204");
        closer.join();
    }
}
