package io.tempo.benchmarks;

import java.util.ArrayList;
import java.util.List;

/** A message of an application: plain objects that can change, so that a send has to copy them with Kryo. */
final class Order {
    private static final int LINES = 10;

    long number;
    String customer = "";
    List<Line> lines = new ArrayList<>();

    static final class Line {
        String product = "";
        int quantity;
        double price;
    }

    static Order example() {
        Order order = new Order();
        order.number = 1;
        order.customer = "customer 4711";
        for (int index = 0; index < LINES; index++) {
            Line line = new Line();
            line.product = "product " + index;
            line.quantity = index + 1;
            line.price = 9.95 * index;
            order.lines.add(line);
        }
        return order;
    }

    boolean isWhole() {
        return lines.size() == LINES && lines.getLast().quantity == LINES;
    }
}
