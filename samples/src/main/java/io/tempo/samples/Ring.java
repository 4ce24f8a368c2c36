package io.tempo.samples;

import io.tempo.Member;
import io.tempo.Tag;
import io.tempo.Tempo;
import java.io.PrintWriter;
import picocli.CommandLine.Command;

/** A token goes once round a ring, and each member adds its index to it. */
@Command(name = "ring", description = "Passes a token round a ring: send and receive.")
public final class Ring implements Sample {
    private static final Tag<Long> TOKEN = Tag.of("token");

    @Override
    public boolean run(Tempo tempo, int elements, PrintWriter out) {
        long token = tempo.compute(elements, Ring::passToken).getFirst();
        out.println("token = " + token);
        return token == elements * (elements - 1L) / 2;
    }

    private static long passToken(Member self) {
        int next = (self.index() + 1) % self.size();
        if (self.index() == 0) {
            self.send(next, TOKEN, 0L);
            return self.receive(TOKEN);
        }
        long token = self.receive(TOKEN) + self.index();
        self.send(next, TOKEN, token);
        return token;
    }

    @Override
    public int defaultElements(Tempo tempo) {
        return 1000;
    }
}
