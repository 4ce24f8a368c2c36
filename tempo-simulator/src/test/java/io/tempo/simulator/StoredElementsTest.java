package io.tempo.simulator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tempo.Actors;
import io.tempo.ArraySpec;
import io.tempo.Chare;
import io.tempo.CheckpointException;
import io.tempo.DeadlockException;
import io.tempo.Element;
import io.tempo.Keyed;
import io.tempo.KeyedSpec;
import io.tempo.Op;
import io.tempo.PeerFailedException;
import io.tempo.Pending;
import io.tempo.Phases;
import io.tempo.Steps;
import io.tempo.Tempo;
import io.tempo.TempoException;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Stored arrays, on the simulator's own store. Each test has one store, which its jobs share. */
class StoredElementsTest extends WithChangingNodes {
    private static final KeyedSpec<Long> STORED =
            KeyedSpec.<Long>named("accounts").stored();
    private static final String CONTINUE = "cluster.on-worker-loss = continue\n";
    private static final Duration SECOND = Duration.ofSeconds(1);

    private final String store = "simulation.store = \"" + UUID.randomUUID() + "\"\n";

    private Tempo storing(int nodes, String settings) {
        return job(nodes, store + settings);
    }

    private static Keyed<Long, Account> accounts(Chare creator) {
        return creator.keyed(Account.class, STORED, Account.Simple::new);
    }

    private static String storeDown(long atMicros, long forMicros) {
        return "simulation.faults += { kind = store-down, at = " + atMicros + "us, for = " + forMicros + "us }\n";
    }

    private Map<Long, List<Long>> storedEntries() {
        try (Tempo later = storing(2, "")) {
            return accounts(later).gather(Account::entries);
        }
    }

    @Test
    void aLaterJobFindsTheElementsWithoutTheFactoryAndTheirProxiesWork() throws Exception {
        try (Tempo tempo = storing(3, "")) {
            Keyed<Long, Account> ended = accounts(tempo);
            tempo.stop(ended);
            tempo.join(ended);
            Keyed<Long, Account> accounts = accounts(tempo);
            accounts.at(1L).add(10);
            accounts.at(2L).add(20);
            accounts.at(1L).keep(self -> self.siblings().at(2L));
            accounts.at(2L).keep(self -> self.spawn(child -> {}));
            tempo.awaitAll();
        }
        try (Tempo tempo = storing(2, "")) {
            Keyed<Long, Account> accounts = tempo.keyed(Account.class, STORED, self -> {
                throw new AssertionError("The store has this key.");
            });
            assertThat(((Account) accounts.at(1L).kept()).entries()).containsExactly(20L);
            assertThat(accounts.at(2L)
                            .<List<Long>>compute(self -> self.siblings().at(1L).add(11)))
                    .containsExactly(10L, 11L);
            assertThat(accounts.at(2L).kept()).asString().contains("of an earlier job");
        }
    }

    @Test
    void callsToAllIncludeTheElementsThatAreOnlyInTheStore() throws Exception {
        KeyedSpec<Long> located = STORED.locatedBy(key -> key << 59);
        try (Tempo tempo = storing(1, "")) {
            Keyed<Long, Account> accounts = accounts(tempo);
            LongStream.range(0, 12).forEach(key -> accounts.at(key).addLater(key));
            assertThat(accounts.size()).isEqualTo(12);
        }
        try (Tempo tempo = storing(3, "")) {
            Keyed<Long, Account> accounts = tempo.keyed(Account.class, located.idleAfter(MILLI), Account.Simple::new);
            accounts.at(3L).addAndRun(0, Element::remove);
            accounts.at(12L).addLater(12);
            accounts.all().addLater(100);
            accounts.at(13L).addLater(13);
            assertThat(accounts.size()).isEqualTo(13);
            tempo.sleep(SECOND);
            assertThat(accounts.gather(Account::entries))
                    .hasSize(13)
                    .allSatisfy((key, entries) ->
                            assertThat(entries).isEqualTo(key == 13 ? List.of(key) : List.of(key, 100L)));
            tempo.sleep(SECOND);
            assertThat(accounts.reduce(account -> account.entries().size(), 0, Op.sum()))
                    .isEqualTo(25);
            assertThat(accounts.at(3L).entries()).isEmpty();
        }
    }

    @Test
    void commitsAreSharedAndACallThatChangesNothingNeedsNone() {
        try (Tempo tempo = storing(1, "simulation.store-latency = 100ms")) {
            Keyed<Long, Account> accounts = accounts(tempo);
            LongStream.range(0, 50).forEach(key -> accounts.at(key).addLater(0));
            tempo.awaitQuiescence();

            Duration start = tempo.now();
            List<Pending<List<Long>>> replies = LongStream.range(0, 2000)
                    .mapToObj(call -> accounts.at(call % 50).addAsync(1 + call / 50))
                    .toList();
            for (int call = 0; call < replies.size(); call++) {
                assertThat(replies.get(call).await())
                        .isEqualTo(
                                LongStream.rangeClosed(0, 1 + call / 50).boxed().toList());
            }
            assertThat(tempo.now().minus(start)).isBetween(Duration.ofMillis(100), Duration.ofMillis(600));

            accounts.at(1L).addLater(0);
            start = tempo.now();
            assertThat(accounts.at(0L).entries()).hasSize(41);
            assertThat(tempo.now().minus(start)).isLessThan(Duration.ofMillis(10));
            tempo.awaitAll();
        }
    }

    @Test
    void aVoidMethodOrFactoryThatThrowsIsLoggedAndChangesNothing() throws Exception {
        try (Tempo tempo = storing(2, "")) {
            Keyed<Long, Account> accounts =
                    tempo.keyed(Account.class, STORED, self -> self.key() < 0 ? null : new Account.Simple(self));
            accounts.at(1L).add(1);
            accounts.at(1L).addLater(2);
            accounts.at(1L).addAndRun(3, self -> {
                self.remove();
                throw new IllegalStateException("out of stock");
            });
            accounts.at(-1L).addLater(1);
            assertThatThrownBy(() -> accounts.at(-1L).add(1)).hasMessageContaining("The factory must return");
            assertThat(accounts.at(1L).entries()).containsExactly(1L, 2L);
            assertThatThrownBy(() -> accounts.at(1L).addAndCompute(4, self -> {
                        throw new IOException("refused");
                    }))
                    .isInstanceOf(IOException.class);
            assertThatThrownBy(() -> accounts.at(1L).addAndCompute(5, self -> {
                        throw new AssertionError("broken");
                    }))
                    .hasMessage("broken");
            assertThat(String.join("\n", printed.lines()))
                    .contains("A void call to accounts[1] has failed", "out of stock");
        }
        assertThat(storedEntries()).isEqualTo(Map.of(1L, List.of(1L, 2L, 4L)));
    }

    @Test
    void anObjectThatCannotOutliveItsJobIsNotStored() throws Exception {
        try (Tempo tempo = storing(1, "")) {
            Account account = accounts(tempo).at(1L);
            account.add(1);
            account.keep(self -> Thread.currentThread());
            account.keep(self -> self.share(new int[3]));
            account.keep(self -> self.fork(child -> 1));
            assertThat(account.kept()).isNull();
            assertThat(account.add(2)).containsExactly(1L, 2L);
            assertThat(String.join("\n", printed.lines()))
                    .contains("accounts[1] cannot be stored", "Simple.kept", "handle of a shared value", "Pending");
            tempo.awaitAll();
        }
    }

    @Test
    void aStoreThatIsDownFailsTheCallAndLeavesTheElementAsItWas() throws Exception {
        try (Tempo tempo = storing(2, storeDown(500_000, 1_000_000))) {
            Keyed<Long, Account> accounts = accounts(tempo);
            accounts.at(1L).add(1);
            accounts.at(2L).add(1);
            tempo.sleep(SECOND);
            assertThatThrownBy(() -> accounts.at(1L).add(2))
                    .isInstanceOf(TempoException.class)
                    .hasMessageContainingAll("accounts[1] cannot be stored", "is down", "has not changed");
            assertThatThrownBy(() -> accounts.at(1L).entries()).hasMessageContaining("cannot be loaded");
            assertThatThrownBy(() -> accounts.at(2L).compute(self -> {
                        self.remove();
                        return 0;
                    }))
                    .hasMessageContaining("is down");
            assertThatThrownBy(accounts::size).hasMessageContaining("cannot be counted");
            assertThatThrownBy(() -> accounts.all().addLater(2)).hasMessageContaining("cannot be listed");
            tempo.sleep(SECOND);
            assertThat(accounts.at(1L).add(3)).containsExactly(1L, 3L);
            assertThat(accounts.at(2L).entries()).containsExactly(1L);
        }
    }

    @Test
    void theCallsThatWaitForAnElementShareOneTimeout() {
        try (Tempo tempo = storing(1, "simulation.store-latency = 2s\n" + storeDown(0, 60_000_000))) {
            Account account = accounts(tempo).at(1L);
            LongStream.range(0, 20).forEach(account::addLater);
            List<Pending<List<Long>>> replies =
                    LongStream.range(0, 20).mapToObj(account::addAsync).toList();
            replies.forEach(reply -> assertThatThrownBy(reply::await).hasMessageContaining("cannot be loaded"));
            assertThat(tempo.now()).isLessThan(Duration.ofSeconds(2));
            assertThat(printed.lines()).anyMatch(line -> line.contains("20 void calls to accounts[1] have failed"));
        }
    }

    /** Another job stands for the successor of a node that was cut off. */
    private void inAnotherJob(Consumer<Account> change) throws InterruptedException {
        Thread other = Thread.ofPlatform().start(() -> {
            try (Tempo tempo = storing(1, "")) {
                change.accept(accounts(tempo).at(1L));
                tempo.awaitAll();
            }
        });
        other.join();
    }

    @Test
    void aStaleCopyCannotOverwriteItsSuccessorAndSoonStopsAnsweringReads() throws Exception {
        try (Tempo tempo = storing(1, "")) {
            Account stale = accounts(tempo).at(1L);
            stale.add(1);
            inAnotherJob(account -> account.add(2));
            assertThatThrownBy(() -> stale.add(3)).hasMessageContaining("Another node or job has changed its row");
            assertThat(stale.entries()).containsExactly(1L, 2L);

            inAnotherJob(account -> account.add(4));
            tempo.sleep(Duration.ofSeconds(5));
            assertThat(stale.entries()).containsExactly(1L, 2L, 4L);
        }
    }

    /** The first job stands for the lost node, which still has its copies. */
    @Test
    void aNodeThatJoinsAfterALossAlsoStopsTheWritesOfTheLostOne() throws Exception {
        try (Tempo tempo = storing(1, "simulation.store-latency = 10us")) {
            Keyed<Long, Account> stale = accounts(tempo);
            LongStream.range(0, 8).forEach(key -> stale.at(key).add(1));
            List<Integer> readers = new ArrayList<>();
            Thread other = Thread.ofPlatform().start(() -> {
                try (Tempo later = storing(2, CONTINUE + fault("dead", 1, 20_000) + joins(50_000))) {
                    Keyed<Long, Account> accounts = accounts(later);
                    later.sleep(SECOND);
                    readers.addAll(accounts.gather(account -> ((Account.Simple) account).self.node())
                            .values());
                }
            });
            other.join();
            assertThat(readers).containsOnly(0, 2);
            LongStream.range(0, 8)
                    .forEach(key -> assertThatThrownBy(() -> stale.at(key).add(2))
                            .hasMessageContaining("Another node or job has changed its row"));
        }
    }

    interface Later {
        CompletableFuture<Integer> countInFuture();

        Pending<Integer> countInFork();

        void count();

        int counted();
    }

    private static final class LaterCounter implements Later {
        private final Element<Long, Later> self;
        private int count;

        LaterCounter(Element<Long, Later> self) {
            this.self = self;
        }

        @Override
        public CompletableFuture<Integer> countInFuture() {
            return countInFork().toFuture();
        }

        @Override
        public Pending<Integer> countInFork() {
            int counted = ++count;
            return self.fork(child -> {
                child.sleep(MILLI.multipliedBy(20));
                return counted;
            });
        }

        @Override
        public void count() {
            count++;
        }

        @Override
        public int counted() {
            return count;
        }
    }

    @Test
    void repliesThatComeLaterFollowTheCommitAndDelayedCallsLoadTheElement() {
        KeyedSpec<Long> spec = STORED.idleAfter(MILLI);
        try (Tempo tempo = storing(2, "simulation.store-latency = 100ms\n" + storeDown(9_900_000, 1_000_000))) {
            Later counter = tempo.keyed(Later.class, spec, LaterCounter::new).at(1L);
            Duration start = tempo.now();
            assertThat(Pending.from(counter.countInFuture()).await()).isOne();
            assertThat(tempo.now().minus(start)).isGreaterThan(Duration.ofMillis(200));
            Pending<Integer> second = counter.countInFork();
            Pending<Integer> third = Pending.from(counter.countInFuture());
            assertThat(List.of(second.await(), third.await())).containsExactly(2, 3);
            Actors.after(SECOND, counter).count();

            // The store goes down after the element is loaded, and before its commit is made.
            tempo.sleep(Duration.ofMillis(9_770).minus(tempo.now()));
            assertThatThrownBy(Pending.from(counter.countInFuture())::await)
                    .hasMessageContainingAll("cannot be stored", "has not changed");
            tempo.awaitAll();
        }
        try (Tempo tempo = storing(1, "")) {
            assertThat(tempo.keyed(Later.class, spec, LaterCounter::new).at(1L).counted())
                    .isEqualTo(4);
        }
    }

    /** What one client has seen of its calls, each of which has added a number of its own. */
    private record Calls(List<Long> acknowledged, List<Long> refused, List<Long> unknown) {}

    private static Calls addFrom(Chare self, Keyed<Long, Account> accounts, long first, int count) {
        Calls calls = new Calls(new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
        for (long entry = first; entry < first + count; entry += 4) {
            long key = entry / 4 % 5;
            List<Pending<List<Long>>> replies = LongStream.range(entry, entry + 4)
                    .mapToObj(each -> accounts.at(key).addAsync(each))
                    .toList();
            for (int at = 0; at < replies.size(); at++) {
                try {
                    assertThat(replies.get(at).await())
                            .endsWith(entry + at)
                            .containsAll(calls.acknowledged.stream()
                                    .filter(earlier -> earlier / 4 % 5 == key)
                                    .toList());
                    calls.acknowledged.add(entry + at);
                } catch (TempoException e) {
                    boolean isUnknown =
                            e instanceof PeerFailedException || e.getMessage().contains("may or may not");
                    (isUnknown ? calls.unknown : calls.refused).add(entry + at);
                }
            }
            self.sleep(Duration.ofNanos(100_000 * (entry % 7)));
        }
        return calls;
    }

    static IntStream seeds() {
        return IntStream.range(0, Integer.getInteger("seeds", 6));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void noAcknowledgedCallIsLostOrDoubledWhileNodesAndTheStoreComeAndGo(int seed) {
        Random random = new Random(seed);
        String faults = fault("dead", 2, 8000 + random.nextInt(50_000))
                + fault("leaving", 1, 8000 + random.nextInt(50_000))
                + joins(8000 + random.nextInt(50_000))
                + (seed % 2 == 0 ? storeDown(8000 + random.nextInt(50_000), 4000) : "");
        KeyedSpec<Long> spec = seed % 3 == 0 ? STORED.idleAfter(MILLI) : STORED;
        List<Calls> clients;
        try (Tempo tempo = storing(4, CONTINUE + "cluster.max-nodes = 5\n" + seed(seed) + faults)) {
            Keyed<Long, Account> accounts = tempo.keyed(Account.class, spec, Account.Simple::new);
            List<Pending<Calls>> running = IntStream.range(0, 4)
                    .mapToObj(client ->
                            tempo.<Calls>fork(3 * (client % 2), self -> addFrom(self, accounts, 1004L * client, 100)))
                    .toList();
            clients = running.stream().map(Pending::await).toList();
            tempo.sleep(SECOND);
            assertThat(tempo.liveNodes()).containsExactly(0, 3, 4);
        }
        List<Long> stored =
                storedEntries().values().stream().flatMap(List::stream).toList();
        assertThat(stored).doesNotHaveDuplicates();
        for (Calls calls : clients) {
            assertThat(calls.acknowledged).hasSizeGreaterThan(50);
            assertThat(stored).containsAll(calls.acknowledged).noneMatch(calls.refused::contains);
            assertThat(calls.refused.isEmpty() || seed % 2 == 0).isTrue();
        }
    }

    /** A call that waits for a child keeps its element from moving, which then becomes a guest. */
    private static void work(Chare self, boolean waitsForChild) {
        self.declareWork(MILLI);
        if (waitsForChild) {
            self.join(self.spawn(0, child -> child.sleep(MILLI.multipliedBy(3))));
        }
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void callsKeepTheirOrderWhileElementsMoveAndLeaveMemory(int seed) throws Exception {
        Random random = new Random(seed);
        String changes = fault("leaving", 1, 3000 + random.nextInt(30_000)) + joins(3000 + random.nextInt(30_000));
        KeyedSpec<Long> spec = STORED.locatedBy(key -> key).idleAfter(Duration.ofNanos(200_000L << seed % 6));
        Map<Long, List<Long>> expected = new HashMap<>();
        try (Tempo tempo = storing(3, "cluster.max-nodes = 4, balance.period = 2ms\n" + seed(seed) + changes)) {
            Keyed<Long, Account> accounts = tempo.keyed(Account.class, spec, Account.Closing::new);
            for (long entry = 0; entry < 80; entry++) {
                long key = random.nextInt(8);
                long added = entry;
                int choice = random.nextInt(16);
                switch (choice) {
                    case 0 -> {
                        accounts.all().addLater(entry);
                        expected.values().forEach(entries -> entries.add(added));
                    }
                    case 1 -> assertThat(accounts.size()).isEqualTo(expected.size());
                    case 2 -> assertThat(accounts.gather(Account::entries)).isEqualTo(expected);
                    case 3 -> {
                        accounts.at(key).addAndRun(entry, Element::remove);
                        expected.remove(key);
                    }
                    default -> {
                        accounts.at(key).addAndRun(entry, self -> work(self, choice == 4));
                        expected.computeIfAbsent(key, unused -> new ArrayList<>())
                                .add(entry);
                    }
                }
            }
            tempo.awaitAll();
        }
        assertThat(storedEntries()).isEqualTo(expected);
    }

    @ParameterizedTest
    @ValueSource(strings = {"dead-node, node = 1", "sigterm, node = 0"})
    void whatWasAcknowledgedBeforeTheJobEndedIsInTheStore(String end) {
        List<Long> acknowledged = new ArrayList<>();
        assertThatThrownBy(() -> {
                    try (Tempo tempo = storing(2, "simulation.faults += { kind = " + end + ", at = 50300us }")) {
                        Keyed<Long, Account> accounts = accounts(tempo);
                        for (long entry = 0; entry < 100_000; entry++) {
                            accounts.at(entry % 7).add(entry);
                            acknowledged.add(entry);
                        }
                    }
                })
                .isInstanceOf(TempoException.class);
        assertThat(acknowledged).isNotEmpty();
        assertThat(storedEntries().values().stream().flatMap(List::stream))
                .containsAll(acknowledged)
                .hasSizeLessThanOrEqualTo(acknowledged.size() + 1);
    }

    @Test
    void aSlowCommitIsNoDeadlockAndClosingWaitsForIt() throws Exception {
        try (Tempo tempo = storing(2, "simulation.store-latency = 3s")) {
            Account account = accounts(tempo).at(1L);
            account.addAndCompute(1, self -> self.fork(child -> 0).await());
            account.addLater(2);
            tempo.sleep(MILLI);
        }
        assertThat(storedEntries()).isEqualTo(Map.of(1L, List.of(1L, 2L)));
    }

    @Test
    void aDeadlockOfStoredElementsIsFound() {
        try (Tempo tempo = storing(2, "")) {
            Keyed<Long, Account> accounts = tempo.keyed(Account.class, STORED.idleAfter(MILLI), Account.Simple::new);
            accounts.at(3L).add(1);
            assertThatThrownBy(() -> accounts.at(1L)
                            .compute(one -> one.siblings()
                                    .at(2L)
                                    .compute(two -> two.siblings().at(1L).entries())))
                    .isInstanceOf(DeadlockException.class);
            tempo.awaitAll();
        }
    }

    @Test
    void moreNewKeysThanMayWaitForTheStoreAreAllStored() {
        try (Tempo tempo = storing(1, "")) {
            Keyed<Long, Account> accounts = accounts(tempo);
            LongStream.range(0, 4500).forEach(key -> accounts.at(key).addLater(key));
            assertThat(accounts.size()).isEqualTo(4500);
        }
    }

    @Test
    void twoStoredArraysCannotShareAName() {
        for (int nodes : new int[] {1, 2}) {
            try (Tempo tempo = storing(nodes, "")) {
                accounts(tempo);
                assertThatThrownBy(() -> accounts(tempo)).hasMessageContaining("a stored array of that name already");
            }
        }
        assertThatThrownBy(() -> KeyedSpec.named("a\0b").stored()).isInstanceOf(IllegalArgumentException.class);
    }

    private static Phases<Integer> addInPhases(Keyed<Long, Account> accounts) {
        return Phases.of(30, self -> 0, (self, state, phase) -> {
            LongStream.range(0, 4).forEach(key -> accounts.at(key).addLater(phase));
            return state;
        });
    }

    @Test
    void phasesWithCheckpointsRefuseStoredArraysUnlessRepeatsAreAllowed() {
        try (Tempo tempo = storing(2, checkpoints())) {
            assertThatThrownBy(() ->
                            tempo.compute(Phases.of(1, StoredElementsTest::accounts, (self, same, phase) -> same)))
                    .hasMessageContaining("on-changed-send = warn");
            Keyed<Long, Account> accounts = accounts(tempo);
            assertThatThrownBy(() -> tempo.compute(addInPhases(accounts)))
                    .isInstanceOf(CheckpointException.class)
                    .hasMessageContaining("stored elements do not roll back");
        }
        try (Tempo tempo =
                storing(3, checkpoints() + "checkpoint.on-changed-send = warn\n" + fault("dead", 2, 50_000))) {
            tempo.compute(addInPhases(accounts(tempo)));
            assertThat(tempo.liveNodes()).containsExactly(0, 1);
        }
        assertThat(storedEntries())
                .hasSize(4)
                .allSatisfy((key, entries) -> assertThat(entries.stream().distinct())
                        .isEqualTo(LongStream.range(0, 30).boxed().toList()));
    }

    @Test
    void aResumeOfStepsThatCallStoredElementsWarnsOnce() {
        for (int failingStep : new int[] {13, -1}) {
            assertThat(printed.lines()).noneMatch(line -> line.contains("a second time"));
            try (Tempo tempo = storing(2, checkpoints())) {
                Keyed<Long, Account> accounts = accounts(tempo);
                Steps<Integer, Integer> steps = Steps.of(25, self -> 0, (self, state, step) -> {
                    if (step == failingStep) {
                        throw new IllegalStateException("crash");
                    }
                    accounts.at((long) self.index()).add(step);
                    return state;
                });
                if (failingStep < 0) {
                    tempo.compute(ArraySpec.of(2), steps);
                } else {
                    assertThatThrownBy(() -> tempo.compute(ArraySpec.of(2), steps))
                            .hasStackTraceContaining("crash");
                }
            }
        }
        assertThat(printed.lines())
                .filteredOn(line -> line.contains("a second time"))
                .singleElement()
                .asString()
                .contains("has resumed from step 10", "stored elements of accounts");
    }

    @Test
    void aRollbackOfStepsThatHaveCalledTheirOwnStoredArrayIsRefused() {
        try (Tempo tempo = storing(3, checkpoints() + fault("dead", 2, 150_000))) {
            Steps<Integer, Integer> steps = Steps.of(20, self -> 0, (self, state, step) -> {
                if (step == 12) {
                    Keyed<Long, Account> own = accounts(self);
                    own.at(1L).add(step);
                    self.stop(own);
                }
                self.sleep(step == 15 ? Duration.ofMillis(200) : MILLI);
                return state;
            });
            assertThatThrownBy(() -> tempo.compute(ArraySpec.of(1).placedBy(index -> 2), steps))
                    .hasMessageContaining("the elements of accounts do not roll back");
        }
    }
}
