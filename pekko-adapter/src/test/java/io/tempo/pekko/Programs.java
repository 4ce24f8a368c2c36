package io.tempo.pekko;

import com.typesafe.config.ConfigFactory;
import io.tempo.Tempo;
import java.time.Duration;

/** What the tests run in JVMs of their own. The argument of each is its settings. */
final class Programs {
    private Programs() {}

    /** Node 0 of a job in which each node prints a word. */
    static final class Greeter {
        private Greeter() {}

        public static void main(String[] args) {
            try (Tempo tempo = Tempo.start(ConfigFactory.parseString(args[0]))) {
                tempo.join(tempo.group(self -> System.out.println("hello")));
            }
        }
    }

    /** Node 0 of a job that says when it runs, and never ends. */
    static final class Sleeper {
        private Sleeper() {}

        public static void main(String[] args) {
            try (Tempo tempo = Tempo.start(ConfigFactory.parseString(args[0]))) {
                tempo.join(tempo.group(self -> {
                    self.barrier();
                    if (self.index() == 0) {
                        System.out.println("running");
                    }
                    self.sleep(Duration.ofDays(1));
                }));
            }
        }
    }

    /** A node that joins a job with a seed. */
    static final class Joiner {
        private Joiner() {}

        public static void main(String[] args) {
            Jobs.serve(ConfigFactory.parseString(args[0]));
        }
    }
}
