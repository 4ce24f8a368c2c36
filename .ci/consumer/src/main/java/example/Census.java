package example;

import io.tempo.Op;
import io.tempo.Tempo;
import java.util.List;

/** Asks each member for the sum of all indices, and for the process that it runs in. */
public final class Census {
    public record Answer(int sum, long process) {}

    public static List<Answer> take(int members) {
        try (Tempo tempo = Tempo.start()) {
            return tempo.compute(members, self -> {
                int sum = self.allreduce(self.index(), Op.sum());
                return new Answer(sum, ProcessHandle.current().pid());
            });
        }
    }
}
