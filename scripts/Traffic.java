import io.tempo.Member;
import io.tempo.Op;
import io.tempo.Tag;
import io.tempo.Tempo;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.SplittableRandom;

/**
 * Every node sends to every other for the given number of seconds, and checks each message's place and content. It
 * fails if one is lost, doubled, reordered or changed, or if a node's heap grows.
 */
public class Traffic {
    static final Tag<long[]> DATA = Tag.of("data");
    static final int MESSAGES_A_ROUND = 200;
    static final int MOST_ELEMENTS = 1 << 17;
    static final int REPORTS = 10;
    static final long HEAP_SLACK_MIB = 32;

    public static void main(String[] args) {
        Duration length = Duration.ofSeconds(Long.parseLong(args[0]));
        try (Tempo tempo = Tempo.start()) {
            System.out.println("started");
            Duration start = tempo.now();
            tempo.join(tempo.group(self -> run(self, start, length)));
        }
    }

    static void run(Member self, Duration start, Duration length) throws IOException {
        long next = 0;
        long firstHeapMib = 0;
        for (int report = 1; report <= REPORTS; report++) {
            Duration due = start.plus(length.multipliedBy(report).dividedBy(REPORTS));
            do {
                exchange(self, next);
                next += MESSAGES_A_ROUND;
            } while (self.bcast(0, self.now().compareTo(due) < 0));
            long heapMib = self.allreduce(liveHeapMib(), Op.max());
            long residentMib = self.allreduce(residentMib(), Op.max());
            firstHeapMib = report == 1 ? heapMib : firstHeapMib;
            check(heapMib <= firstHeapMib + HEAP_SLACK_MIB, "The heap grew to " + heapMib + " MiB.");
            if (self.index() == 0) {
                System.out.printf(
                        "%4d s  %,d messages checked; the largest node has %d MiB live, %d MiB resident%n",
                        self.now().toSeconds(), next * self.size() * (self.size() - 1), heapMib, residentMib);
            }
        }
        check(!self.probe(DATA), "A message came that nobody sent.");
    }

    static void exchange(Member self, long first) {
        for (long number = first; number < first + MESSAGES_A_ROUND; number++) {
            for (int step = 1; step < self.size(); step++) {
                self.send((self.index() + step) % self.size(), DATA, message(self.index(), number));
            }
        }
        long[] room = new long[MOST_ELEMENTS];
        for (long number = first; number < first + MESSAGES_A_ROUND; number++) {
            for (int step = 1; step < self.size(); step++) {
                int sender = (self.index() + step) % self.size();
                long[] received = number % 2 == 0
                        ? self.receive(sender, DATA)
                        : Arrays.copyOf(room, self.receiveInto(DATA.from(self.collection().at(sender)), room));
                if (!Arrays.equals(received, message(sender, number))) {
                    throw new AssertionError("Message " + number + " of node " + sender + " is not the one sent.");
                }
            }
        }
    }

    /** Most are short, and one in a hundred has up to 1 MiB. */
    static long[] message(int sender, long number) {
        SplittableRandom random = new SplittableRandom(number * 1000 + sender);
        long[] message = new long[1 + random.nextInt(random.nextInt(100) == 0 ? MOST_ELEMENTS : 16)];
        Arrays.setAll(message, index -> random.nextLong());
        return message;
    }

    static long liveHeapMib() {
        System.gc();
        return (Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory()) >> 20;
    }

    static long residentMib() throws IOException {
        return Files.readAllLines(Path.of("/proc/self/status")).stream()
                .filter(line -> line.startsWith("VmRSS:"))
                .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")) >> 10)
                .sum();
    }

    static void check(boolean holds, String complaint) {
        if (!holds) {
            throw new AssertionError(complaint);
        }
    }
}
