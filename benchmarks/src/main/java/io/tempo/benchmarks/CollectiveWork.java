package io.tempo.benchmarks;

import static io.tempo.benchmarks.Laps.check;

import io.tempo.Layout;
import io.tempo.Member;
import io.tempo.Op;
import io.tempo.Slice;
import java.util.List;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** One member's side of the collectives on arrays. Each sends the number of its round, and checks what arrives. */
final class CollectiveWork {
    private final Member self;
    private final int length;
    private final int last;
    private final int next;

    private CollectiveWork(Member self, int length) {
        this.self = self;
        this.length = length;
        last = length - 1;
        next = (self.index() + 1) % self.size();
    }

    /** Returns one call of a collective, which takes the number of its round. Each piece has {@code length} doubles. */
    static IntConsumer operation(Member self, String work, int length) {
        CollectiveWork calls = new CollectiveWork(self, length);
        return switch (work) {
            case "allreduce-in-place" -> calls.allreduceInPlace();
            case "bcast-in-place" -> calls.bcastInPlace();
            case "allgather" -> calls.allgather();
            case "allgather-in-place" -> calls.allgatherInPlace();
            case "alltoall" -> calls.alltoall();
            case "alltoall-into" -> calls.alltoallInto();
            default -> throw new IllegalArgumentException("There is no work called " + work + ".");
        };
    }

    private IntConsumer allreduceInPlace() {
        double[] values = new double[length];
        return round -> {
            values[last] = round;
            self.allreduceInPlace(values, Op.sum());
            check(values[last] == (double) round * self.size());
        };
    }

    private IntConsumer bcastInPlace() {
        double[] values = new double[length];
        return round -> {
            values[last] = self.index() == 0 ? round : 0;
            self.bcastInPlace(0, values);
            check(values[last] == round);
        };
    }

    private IntConsumer allgather() {
        double[] values = new double[length];
        return round -> {
            values[last] = round;
            check(self.allgather(values).get(next)[last] == round);
        };
    }

    private IntConsumer allgatherInPlace() {
        double[] all = new double[self.size() * length];
        Layout layout = Layout.block(all.length, self.size());
        return round -> {
            all[self.index() * length + last] = round;
            self.allgatherInPlace(all, layout);
            check(all[next * length + last] == round);
        };
    }

    private IntConsumer alltoall() {
        List<double[]> pieces =
                Stream.generate(() -> new double[length]).limit(self.size()).toList();
        return round -> {
            pieces.get(previous())[last] = round;
            check(self.alltoall(pieces).get(next)[last] == round);
        };
    }

    private IntConsumer alltoallInto() {
        double[] outgoing = new double[self.size() * length];
        double[] incoming = new double[self.size() * length];
        List<Slice<double[]>> from = pieces(outgoing);
        List<Slice<double[]>> into = pieces(incoming);
        return round -> {
            outgoing[previous() * length + last] = round;
            self.alltoallInto(from, into);
            check(incoming[next * length + last] == round);
        };
    }

    private int previous() {
        return (self.index() + self.size() - 1) % self.size();
    }

    private List<Slice<double[]>> pieces(double[] array) {
        return IntStream.range(0, self.size())
                .mapToObj(member -> Slice.of(array, member * length, length))
                .toList();
    }
}
