package io.tempo.samples.shop;

import io.tempo.Keyed;
import io.tempo.KeyedSpec;
import io.tempo.Tempo;
import java.time.Duration;
import java.util.Map;

/** One customer's shopping cart. */
public interface Cart {
    int MOST_ADDITIONS = 1000;

    record Addition(String item, int quantity) {}

    enum Outcome {
        /** The addition is in the cart, by this call or by an earlier one with the same id. */
        ADDED,
        /** The id belongs to another addition. */
        ID_TAKEN,
        FULL
    }

    /** Adds once for each id. So a caller who has got no answer can safely call again. */
    Outcome add(String id, Addition addition);

    /** Returns the quantity of each item. */
    Map<String, Integer> contents();

    /** Returns the carts by name. They live in the database, and in memory only while they are in use. */
    static Keyed<String, Cart> stored(Tempo tempo) {
        KeyedSpec<String> spec = KeyedSpec.<String>named("carts").stored().idleAfter(Duration.ofMinutes(1));
        return tempo.keyed(Cart.class, spec, CartElement::new);
    }

    /** Returns carts that are lost with their node. */
    static Keyed<String, Cart> unstored(Tempo tempo) {
        return tempo.keyed(Cart.class, KeyedSpec.named("carts"), CartElement::new);
    }
}
