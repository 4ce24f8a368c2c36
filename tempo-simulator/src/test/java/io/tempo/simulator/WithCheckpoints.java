package io.tempo.simulator;

import com.typesafe.config.ConfigFactory;
import com.typesafe.config.ConfigUtil;
import io.tempo.Member;
import io.tempo.Steps;
import io.tempo.Tag;
import io.tempo.Tempo;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test a folder for checkpoints, and a small program whose answer a serial loop gives too. */
abstract class WithCheckpoints {
    static final Tag<Long> PASSED = Tag.of("passed");
    static final int MEMBERS = 6;

    @TempDir
    Path folder;

    @AutoClose
    final Printed printed = new Printed();

    Tempo start(int nodes, String simulation) {
        return Tempo.start(ConfigFactory.parseString("tempo { transport = simulated, nodes = " + nodes
                + ", checkpoint { every-steps = 10, directory = " + ConfigUtil.quoteString(folder.toString())
                + " }, simulation { report = false, detection = 5ms\n" + simulation + "} }"));
    }

    static String dies(int node, int atMillis) {
        return "faults += { kind = dead-node, node = " + node + ", at = " + atMillis + "ms }\n";
    }

    /**
     * Each step takes a millisecond. It reads the message of the step before, so every checkpoint holds unread ones.
     */
    static Steps<Long, Long> ring(int steps) {
        return Steps.<Long>of(steps, self -> pass(self, self.index()), (self, value, step) -> {
            self.sleep(Duration.ofMillis(1));
            return pass(self, 31 * value + self.receive((self.index() + MEMBERS - 1) % MEMBERS, PASSED) + step);
        });
    }

    private static long pass(Member self, long value) {
        self.send((self.index() + 1) % self.size(), PASSED, value);
        return value;
    }

    static List<Long> serialRing(int steps) {
        long[] values = LongStream.range(0, MEMBERS).toArray();
        for (int step = 0; step < steps; step++) {
            long[] before = values.clone();
            for (int index = 0; index < MEMBERS; index++) {
                values[index] = 31 * before[index] + before[(index + MEMBERS - 1) % MEMBERS] + step;
            }
        }
        return Arrays.stream(values).boxed().toList();
    }

    static List<Long> runRing(Tempo tempo, int steps) {
        return tempo.compute(MEMBERS, ring(steps).finish((self, value) -> {
            self.receive(PASSED);
            return value;
        }));
    }

    List<Long> runRing(int nodes, int steps) {
        try (Tempo tempo = start(nodes, "")) {
            return runRing(tempo, steps);
        }
    }

    Path checkpoint(int step) {
        return folder.resolve("checkpoint-%09d".formatted(step));
    }

    /** Returns the bytes of every file in the folder. */
    Map<Path, String> contents() throws IOException {
        Map<Path, String> contents = new TreeMap<>();
        try (Stream<Path> all = Files.walk(folder)) {
            for (Path file : all.filter(Files::isRegularFile).toList()) {
                contents.put(file, HexFormat.of().formatHex(Files.readAllBytes(file)));
            }
        }
        return contents;
    }
}
