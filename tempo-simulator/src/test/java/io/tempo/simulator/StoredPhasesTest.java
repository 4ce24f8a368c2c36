package io.tempo.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import io.tempo.Actors;
import io.tempo.Computation;
import io.tempo.Element;
import io.tempo.Keyed;
import io.tempo.KeyedSpec;
import io.tempo.Phases;
import io.tempo.Shared;
import io.tempo.Tag;
import io.tempo.Tempo;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Resumes from a stored checkpoint of {@link #program}, which three nodes saved at phase 10. A change that fails here breaks
 * users' files: keep the old names and forms readable, and leave the stored files and the classes below as they are.
 */
class StoredPhasesTest extends WithCheckpoints {
    private static final Tag<String> NOTE = Tag.of("note");
    private static final List<Object> KEYS =
            List.of("text", 7, 7L, new UUID(1, 2), new Place(Side.LEFT, List.of(1.5, 'x')));

    enum Side {
        LEFT
    }

    record Place(Side side, List<Object> path) {}

    interface Account {
        void earn();

        String report();
    }

    static final class SimpleAccount implements Account {
        private final Element<Object, Account> self;
        private final Shared<int[]> wage;
        private long balance;

        SimpleAccount(Element<Object, Account> self, Shared<int[]> wage) {
            this.self = self;
            this.wage = wage;
        }

        @Override
        public void earn() {
            balance += wage.get()[0];
        }

        @Override
        public String report() {
            return self.receive(NOTE) + " has " + balance + " among "
                    + self.siblings().size();
        }
    }

    record Factory(Shared<int[]> wage) implements Computation<Element<Object, Account>, Account> {
        @Override
        public Account run(Element<Object, Account> self) {
            return new SimpleAccount(self, wage);
        }
    }

    record ByLength() implements KeyedSpec.Locator<Object> {
        @Override
        public long positionOf(Object key) {
            return key.toString().length();
        }
    }

    record State(Keyed<Object, Account> hashed, Keyed<Object, Account> located, Account first) {}

    private static State begin(Tempo self) {
        Factory factory = new Factory(self.share(new int[] {3}));
        Keyed<Object, Account> hashed = self.keyed(Account.class, KeyedSpec.named("accounts"), factory);
        Keyed<Object, Account> located =
                self.keyed(Account.class, KeyedSpec.named("accounts").locatedBy(new ByLength()), factory);
        for (Object key : KEYS) {
            for (Account account : List.of(hashed.at(key), located.at(key))) {
                account.earn();
                self.send(Actors.addressOf(account), NOTE, key.toString());
            }
        }
        self.send(self.proxy(), NOTE, "for main");
        return new State(hashed, located, hashed.at(KEYS.getFirst()));
    }

    static Phases<State> program(int count) {
        return Phases.of(count, StoredPhasesTest::begin, (self, state, phase) -> {
            state.hashed.all().earn();
            state.located.all().earn();
            return state;
        });
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 4})
    void everyStoredValueIsGood(int nodes) throws Exception {
        Path target = Files.createDirectories(
                folder.resolve("phases-1").resolve(checkpoint(10).getFileName()));
        try (Stream<Path> files = Files.list(
                Path.of(getClass().getResource("/checkpoint-format-2-phases").toURI()))) {
            for (Path file : files.toList()) {
                Files.copy(file, target.resolve(file.getFileName()));
            }
        }
        try (Tempo tempo = start(nodes, "")) {
            State last = tempo.compute(program(12));
            assertThat(printed.lines()).containsExactly("resuming from phase 10");
            assertThat(tempo.receive(NOTE)).isEqualTo("for main");
            assertThat(last.first).isEqualTo(last.hashed.at(KEYS.getFirst()));
            for (Object key : KEYS) {
                assertThat(List.of(
                                last.hashed.at(key).report(),
                                last.located.at(key).report()))
                        .containsOnly(key + " has 39 among 5");
            }
        }
    }
}
