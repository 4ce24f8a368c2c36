package io.tempo.samples.shop;

import io.tempo.Element;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;

/** A cart as plain fields. Tempo commits them together, so an id is stored exactly if its addition is. */
final class CartElement implements Cart {
    /** Only an empty cart needs this, and such a cart is never stored. */
    private final transient Element<String, Cart> self;

    private final Map<String, Integer> quantities = new TreeMap<>();
    private final Map<String, Addition> additionsById = new HashMap<>();

    CartElement(Element<String, Cart> self) {
        this.self = self;
    }

    @Override
    public Outcome add(String id, Addition addition) {
        Addition earlier = additionsById.get(id);
        if (earlier != null) {
            return earlier.equals(addition) ? Outcome.ADDED : Outcome.ID_TAKEN;
        }
        if (additionsById.size() == MOST_ADDITIONS) {
            return Outcome.FULL;
        }
        additionsById.put(id, addition);
        quantities.merge(addition.item(), addition.quantity(), Integer::sum);
        return Outcome.ADDED;
    }

    @Override
    public Map<String, Integer> contents() {
        // Any call makes its element, and a look at an unknown cart should leave no row behind.
        if (quantities.isEmpty()) {
            self.remove();
        }
        return quantities;
    }
}
