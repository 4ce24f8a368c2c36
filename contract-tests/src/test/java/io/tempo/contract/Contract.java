package io.tempo.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.tempo.Body;
import io.tempo.ChareFailedException;
import io.tempo.Ended;
import io.tempo.Match;
import io.tempo.Member;
import io.tempo.Tag;
import io.tempo.Tempo;
import java.time.Duration;
import java.util.EnumMap;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Runs a class's tests on every {@link Setup}. The tests of one setup share a job, since starting JVMs is slow, and
 * each must leave it clean. A body must not capture the test object, because it may go to another JVM.
 */
@ParameterizedClass(name = "{0}")
@MethodSource("io.tempo.contract.Setup#chosen")
@ExtendWith(UnderSeeds.class)
@org.junit.jupiter.api.Tag("contract")
abstract class Contract {
    static final Tag<Integer> NUMBER = Tag.of("number");
    static final Tag<String> TEXT = Tag.of("text");
    static final Tag<Boolean> GO = Tag.of("go");
    static final Tag<Boolean> NEVER = Tag.of("never");
    static final Tag<Ended> ENDED = Tag.of("ended");
    static final Duration MOMENT = Duration.ofMillis(30);

    @Parameter
    Setup setup;

    Tempo tempo;

    /** The node furthest from the main chare. */
    int far;

    private Jobs jobs;

    @RegisterExtension
    final BeforeEachCallback findJobs = context -> jobs = context.getRoot()
            .getStore(ExtensionContext.Namespace.create(Contract.class))
            .getOrComputeIfAbsent(Jobs.class, type -> new Jobs(), Jobs.class);

    private static final class Jobs implements AutoCloseable {
        final Map<Setup, Tempo> clean = new EnumMap<>(Setup.class);

        @Override
        public void close() {
            clean.values().forEach(Tempo::close);
        }
    }

    @BeforeEach
    void borrowJob() {
        if (setup != Setup.SIMULATED) {
            Tempo shared = jobs.clean.remove(setup);
            use(shared != null ? shared : setup.start(""));
        }
    }

    void use(Tempo job) {
        tempo = job;
        far = job.nodes() - 1;
    }

    void audit() {
        tempo.awaitAll();
        assertThat(tempo.poll(Match.any(), Duration.ZERO)).as("stray message").isEmpty();
    }

    @AfterEach
    @org.junit.jupiter.api.Timeout(20)
    void auditAndReturnJob() {
        if (setup == Setup.SIMULATED) {
            return;
        }
        try {
            audit();
            jobs.clean.put(setup, tempo);
        } finally {
            if (!jobs.clean.containsKey(setup)) {
                tempo.close();
            }
        }
    }

    /** Runs an array to its end. An assertion that fails in a member fails the test. */
    void run(int size, Body<Member> body) {
        tempo.join(tempo.array(size, body));
    }

    ChareFailedException failureOf(int size, Body<Member> body) {
        ChareFailedException failure = catchThrowableOfType(ChareFailedException.class, () -> run(size, body));
        assertThat(failure).as("the array's failure").isNotNull();
        return failure;
    }
}
