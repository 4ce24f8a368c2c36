import io.tempo.samples.shop.Customers;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * The load of scripts/shop: 64 customers at the address of the first argument, until the file of the second exists. It
 * prints their counts after every thousand additions. It exits with 3 if a cart then differs from their record.
 */
public class ShopLoad {
    public static void main(String[] args) throws Exception {
        Path stop = Path.of(args[1]);
        try (Customers customers = new Customers(URI.create(args[0]))) {
            Thread.ofVirtual().start(() -> report(customers));
            customers.shop(64, () -> !Files.exists(stop));
            List<String> wrong = customers.wrongCarts();
            wrong.stream().limit(3).forEach(System.out::println);
            System.out.println(customers + ", wrong carts = " + wrong.size());
            System.exit(wrong.isEmpty() ? 0 : 3);
        }
    }

    static void report(Customers customers) {
        try {
            while (true) {
                long goal = customers.acknowledged() + 1000;
                while (customers.acknowledged() < goal) {
                    Thread.sleep(10);
                }
                System.out.println(customers);
            }
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }
}
