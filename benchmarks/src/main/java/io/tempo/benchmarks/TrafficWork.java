package io.tempo.benchmarks;

import static io.tempo.benchmarks.Laps.check;

import io.tempo.Member;
import io.tempo.Op;
import io.tempo.Slice;
import io.tempo.Tag;
import io.tempo.Tempo;
import java.util.List;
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
        return tempo.compute(2, self -> {
                    IntConsumer operation = new TrafficWork(self, length).operation(work);
                    return Laps.earlyAndWarmMicros(self, repeats -> {
                        for (int round = 1; round <= repeats; round++) {
                            operation.accept(round);
                        }
                        self.barrier();
                    });
                })
                .getFirst();
    }

    /** Each operation sends the number of its round as its last element, and checks what arrives. */
    private IntConsumer operation(String work) {
        return switch (work) {
            case "round-trip" -> this::roundTrip;
            case "halo" -> this::halo;
            case "stream" -> this::stream;
            case "allreduce-in-place" -> this::allreduce;
            case "bcast-in-place" -> this::bcast;
            case "alltoall" -> alltoall();
            default -> throw new IllegalArgumentException("There is no work called " + work + ".");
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

    private void allreduce(int round) {
        values[last] = round;
        self.allreduceInPlace(values, Op.sum());
        check(values[last] == 2.0 * round);
    }

    private void bcast(int round) {
        values[last] = self.index() == 0 ? round : 0;
        self.bcastInPlace(0, values);
        check(values[last] == round);
    }

    private IntConsumer alltoall() {
        int length = values.length;
        double[] outgoing = new double[2 * length];
        double[] incoming = new double[2 * length];
        List<Slice<double[]>> from = List.of(Slice.of(outgoing, 0, length), Slice.of(outgoing, length, length));
        List<Slice<double[]>> into = List.of(Slice.of(incoming, 0, length), Slice.of(incoming, length, length));
        return round -> {
            outgoing[other * length + last] = round;
            self.alltoallInto(from, into);
            check(incoming[other * length + last] == round);
        };
    }

    private void receive(Tag<double[]> tag, int expected) {
        self.receiveInto(tag, results);
        check(results[last] == expected);
    }
}
