import io.tempo.ArraySpec;
import io.tempo.Member;
import io.tempo.Op;
import io.tempo.Tag;
import io.tempo.Tempo;
import java.time.Duration;

/** A halo exchange and an allreduce in each step, with one slow member. Its arguments are the members and the steps. */
public class LargeJob {
    static final Tag<double[]> FROM_LEFT = Tag.of("from the left");
    static final Tag<double[]> FROM_RIGHT = Tag.of("from the right");

    public static void main(String[] args) {
        int members = Integer.parseInt(args[0]);
        int steps = Integer.parseInt(args[1]);
        try (Tempo tempo = Tempo.start()) {
            tempo.join(tempo.array(ArraySpec.of(members).named("ring"), self -> run(self, steps)));
        }
    }

    static void run(Member self, int steps) {
        int left = (self.index() + self.size() - 1) % self.size();
        int right = (self.index() + 1) % self.size();
        for (int step = 0; step < steps; step++) {
            self.declareWork(Duration.ofMillis(self.index() == 2 * self.size() / 3 ? 9 : 2));
            self.send(right, FROM_LEFT, new double[100]);
            self.send(left, FROM_RIGHT, new double[100]);
            self.receive(left, FROM_LEFT);
            self.receive(right, FROM_RIGHT);
            self.allreduce(1.0, Op.sum());
        }
    }
}
