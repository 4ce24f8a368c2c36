package io.tempo.store;

import io.tempo.Element;
import io.tempo.Keyed;
import io.tempo.KeyedSpec;
import io.tempo.Tempo;
import java.util.ArrayList;
import java.util.List;

/** The element of the tests. */
interface Cart {
    /** Returns how many items it then has. */
    int add(String item);

    void addLater(String item);

    List<String> items();

    int remove();

    int node();

    /** The only implementation. */
    final class Simple implements Cart {
        private final Element<String, Cart> self;
        private final List<String> items = new ArrayList<>();

        Simple(Element<String, Cart> self) {
            this.self = self;
        }

        @Override
        public int add(String item) {
            items.add(item);
            return items.size();
        }

        @Override
        public void addLater(String item) {
            items.add(item);
        }

        @Override
        public List<String> items() {
            return items;
        }

        @Override
        public int remove() {
            self.remove();
            return items.size();
        }

        @Override
        public int node() {
            return self.node();
        }
    }

    static Keyed<String, Cart> array(Tempo tempo) {
        return tempo.keyed(Cart.class, KeyedSpec.<String>named("carts").stored(), Simple::new);
    }
}
