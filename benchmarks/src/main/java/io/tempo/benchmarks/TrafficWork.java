package io.tempo.benchmarks;

import static io.tempo.benchmarks.Laps.check;

import io.tempo.Member;
import io.tempo.Tag;
import io.tempo.Tempo;
import java.util.function.IntConsumer;

/**
 * The traffic of two members, as {@code peer.c} has it for two ranks. It prints the microseconds of one operation twice:
 * after the usual short warm-up, and when fully warm.
 */
public final class TrafficWork {
    static final int STREAM_MESSAGES = 64;

    private static final Tag<double[]> REALS = Tag.of("reals");
    private static final Tag<double[]> LEFT = Tag.of("left");
    private static final Tag<double[]> RIGHT = Tag.of("right");
    private static final Tag<Boolean> DONE = Tag.of("done");

    private final Member self;
    private final int other;
    private final int last;
    private final double[] values;
    private final double[] results;

    private TrafficWork(Member self, int length) {
        this.self = self;
        other = 1 - self.index();
        last = length - 1;
        values = new double[length];
        results = new double[length];
    }

    /** Takes the operation's name, and a length in doubles. */
    public static void main(String[] arguments) {
        try (Tempo tempo = Tempo.start()) {
            for (double micros : measure(tempo, arguments[0], Integer.parseInt(arguments[1]))) {
                System.out.println(micros);
            }
        }
    }

    static double[] measure(Tempo tempo, String work, int length) {
        return tempo.compute(2, self -> Laps.earlyAndWarmMicros(self, Laps.rounds(self, operation(self, work, length))))
                .getFirst();
    }

    /** Each operation sends the number of its round as its last element, and checks what arrives. */
    static IntConsumer operation(Member self, String work, int length) {
        return switch (work) {
            case "round-trip" -> new TrafficWork(self, length)::roundTrip;
            case "halo" -> new TrafficWork(self, length)::halo;
            case "stream" -> new TrafficWork(self, length)::stream;
            case "alltoall" -> CollectiveWork.operation(self, "alltoall-into", length);
            default -> CollectiveWork.operation(self, work, length);
        };
    }

    private void roundTrip(int round) {
        if (self.index() == 0) {
            values[last] = round;
            self.send(other, REALS, values);
        }
        receive(REALS, round);
        if (self.index() == 1) {
            self.send(other, REALS, results);
        }
    }

    private void halo(int round) {
        values[last] = round;
        self.send(other, LEFT, values);
        self.send(other, RIGHT, values);
        receive(LEFT, round);
        receive(RIGHT, round);
    }

    private void stream(int round) {
        for (int message = 0; message < STREAM_MESSAGES; message++) {
            if (self.index() == 0) {
                values[last] = round + message;
                self.send(other, REALS, values);
            } else {
                receive(REALS, round + message);
            }
        }
        if (self.index() == 0) {
            self.receive(DONE);
        } else {
            self.send(other, DONE, true);
        }
    }

    private void receive(Tag<double[]> tag, int expected) {
        self.receiveInto(tag, results);
        check(results[last] == expected);
    }
}
