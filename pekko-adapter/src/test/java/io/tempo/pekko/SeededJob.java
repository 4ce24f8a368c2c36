package io.tempo.pekko;

import com.typesafe.config.Config;
import io.tempo.Op;
import io.tempo.Tempo;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Future;

/** A job with a seed, whose nodes a test starts one by one in its own JVM. */
final class SeededJob {
    final int port = Jobs.freePort();
    final String seed = "127.0.0.1:" + port;

    private final int nodes;
    private final String shared;

    SeededJob(int nodes, String settings) {
        this.nodes = nodes;
        this.shared = "seed = \"" + seed + "\"\n" + settings + "\n";
    }

    /** Returns the setting for a new file that holds {@code secret}. */
    static String secretIn(Path folder, String secret) throws IOException {
        return "secret-file = \"" + Files.writeString(Files.createTempFile(folder, "secret", ""), secret) + "\"\n";
    }

    Config overrides(int index, String settings) {
        return Jobs.overrides(nodes, shared + "index = " + index + "\n" + settings);
    }

    Tempo startMain(String settings) {
        return Tempo.start(overrides(0, settings));
    }

    Future<Boolean> startWorker(int index, String settings) {
        return Jobs.inBackground(() -> Jobs.serve(overrides(index, settings)));
    }

    /** Returns each node's count of the nodes. */
    static List<Integer> countNodes(Tempo job) {
        return job.compute(job.nodes(), self -> self.allreduce(1, Op.sum()));
    }
}
