package io.tempo.pekko.internal.join;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigValueFactory;
import io.tempo.pekko.internal.classes.ClassServer;
import io.tempo.pekko.internal.classes.Fetch;
import io.tempo.pekko.internal.config.ClusterSettings;
import io.tempo.pekko.internal.config.Endpoint;
import io.tempo.pekko.internal.config.JobIdentity;
import io.tempo.pekko.internal.config.TestSettings;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CopyOnWriteArraySet;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A {@link JoinServer} for three nodes and its {@link JoinClient}s, on a network in memory. */
class JoinProtocolTest {
    private static final ClusterSettings SETTINGS = TestSettings.of(3, "");
    private static final Fingerprint FINGERPRINT = new Fingerprint("1.0", Map.of(), Map.of());

    private volatile JobIdentity job = JobIdentity.startingNow();
    private final Map<Endpoint, Consumer<JoinMessage>> handlers = new ConcurrentHashMap<>();
    private final Set<Endpoint> cluster = ConcurrentHashMap.newKeySet();
    private final List<JoinMessage> sent = new CopyOnWriteArrayList<>();
    private final Set<String> dropOnce = ConcurrentHashMap.newKeySet();
    private final Set<Integer> live = new CopyOnWriteArraySet<>(List.of(1, 2));
    private final AtomicInteger nextIndex = new AtomicInteger(3);
    private final FakeTransport main = new FakeTransport(0, 7000);
    private volatile Consumer<Endpoint> watcher = gone -> {};
    private JoinServer server;
    private WorkerCountFile countFile;

    @TempDir
    Path folder;

    @AutoClose("shutdownNow")
    private final ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor();

    @AutoClose
    private final ClassServer classes = new ClassServer(JoinProtocolTest.class.getClassLoader(), warning -> {});

    private final class FakeTransport implements JoinTransport {
        private final int index;
        private final Endpoint endpoint;
        private volatile List<Endpoint> startedWith = List.of();

        FakeTransport(int index, int port) {
            this.index = index;
            this.endpoint = new Endpoint("memory", port, 0);
        }

        @Override
        public int node() {
            return index;
        }

        @Override
        public Endpoint endpoint() {
            return endpoint;
        }

        @Override
        public void receive(Consumer<JoinMessage> handler) {
            handlers.put(endpoint, handler);
        }

        @Override
        public void tell(Endpoint node, JoinMessage message) {
            sent.add(message);
            if (!dropOnce.remove(message.getClass().getSimpleName())) {
                handlers.get(node).accept(message);
            }
        }

        @Override
        public void joinCluster(Endpoint seed, String jobSalt) {
            assertThat(jobSalt).isEqualTo(job.salt());
            cluster.add(endpoint);
        }

        @Override
        public Set<Endpoint> clusterMembersAmong(List<Endpoint> nodes) {
            return nodes.stream().filter(cluster::contains).collect(Collectors.toSet());
        }

        @Override
        public void start(int node, List<Endpoint> allNodes) {
            startedWith = allNodes;
        }

        @Override
        public String refusal() {
            return live.size() < 2 ? null : "the job is full";
        }

        @Override
        public int admit(Endpoint worker) {
            int node = nextIndex.getAndIncrement();
            live.add(node);
            return node;
        }

        @Override
        public boolean isGone(int node) {
            return !live.contains(node);
        }

        @Override
        public void watchWorkers(Consumer<Endpoint> onGone) {
            watcher = onGone;
        }

        @Override
        public String firstLoss() {
            return null;
        }
    }

    @BeforeEach
    void open() {
        startNodeZero("10m");
    }

    /** Starts a node 0 as {@code --restarts} does, in the place of any earlier one. */
    private void startNodeZero(String joinTimeout) {
        ClusterSettings settings = new ClusterSettings(TestSettings.of(
                        3, "seed = \"memory:7000\", join-timeout = " + joinTimeout)
                .config
                .withValue(
                        WorkerCountFile.PATH,
                        ConfigValueFactory.fromAnyRef(folder.resolve("workers").toString())));
        job = JobIdentity.startingNow();
        cluster.clear();
        countFile = new WorkerCountFile(settings);
        server = new JoinServer(settings, main, job, FINGERPRINT, countFile);
        server.open(classes);
    }

    private void startWithBothWorkers() throws Exception {
        Future<JoinMessage.Start> one = join(new FakeTransport(1, 7001), FINGERPRINT);
        Future<JoinMessage.Start> two = join(new FakeTransport(2, 7002), FINGERPRINT);
        server.awaitAll();
        assertThat(List.of(one.get().index(), two.get().index())).containsExactly(1, 2);
    }

    private Future<JoinMessage.Start> join(FakeTransport worker, Fingerprint fingerprint) {
        return threads.submit(
                () -> new JoinClient(SETTINGS, worker, main.endpoint, "nonce " + worker.endpoint).join(fingerprint));
    }

    @ParameterizedTest
    @ValueSource(strings = {"Hello", "Challenge", "Admission", "Start"})
    void allNodesStartWithTheSameListAlthoughAMessageIsLost(String lostMessage) throws Exception {
        dropOnce.add(lostMessage);
        FakeTransport one = new FakeTransport(1, 7009);
        FakeTransport two = new FakeTransport(2, 7001);
        List<Future<JoinMessage.Start>> starts = List.of(join(two, FINGERPRINT), join(one, FINGERPRINT));

        server.awaitAll();

        for (Future<JoinMessage.Start> start : starts) {
            assertThat(start.get().job()).isEqualTo(job);
        }
        for (FakeTransport node : List.of(main, one, two)) {
            assertThat(node.startedWith).containsExactly(main.endpoint, one.endpoint, two.endpoint);
        }
        assertThat(dropOnce).isEmpty();
    }

    @Test
    void onlyAWorkerThatIsInTheJobGetsClasses() throws Exception {
        Fetch fetch = new Fetch(1, Fetch.Kind.RESOURCE, "reference.conf", 0);
        Future<JoinMessage.Start> one = join(new FakeTransport(1, 7001), FINGERPRINT);
        while (cluster.size() < 2) {
            Thread.sleep(10);
        }
        main.tell(main.endpoint, new JoinMessage.ClassRequest("nonce memory:7001", fetch));
        Future<JoinMessage.Start> two = join(new FakeTransport(2, 7002), FINGERPRINT);
        server.awaitAll();
        assertThat(List.of(one.get().index(), two.get().index())).containsExactly(1, 2);
        assertThatThrownBy(join(new FakeTransport(0, 7003), new Fingerprint("2.0", Map.of(), Map.of()))::get)
                .hasMessageContaining("it runs Tempo 2.0");
        live.remove(1);

        for (int port : List.of(7003, 7001, 7002)) {
            main.tell(main.endpoint, new JoinMessage.ClassRequest("nonce memory:" + port, fetch));
        }

        // Node 0 answers in order, so an answer to any earlier request would come first.
        while (sent.stream().noneMatch(JoinMessage.ClassPage.class::isInstance)) {
            Thread.sleep(10);
        }
        assertThat(sent)
                .filteredOn(JoinMessage.ClassPage.class::isInstance)
                .extracting("nonce")
                .containsExactly("nonce memory:7002");
    }

    @Test
    void aWorkerWithNoIndexTakesTheFreeOne() throws Exception {
        Future<JoinMessage.Start> any = join(new FakeTransport(0, 7002), FINGERPRINT);
        Future<JoinMessage.Start> first = join(new FakeTransport(1, 7001), FINGERPRINT);

        server.awaitAll();

        assertThat(List.of(first.get().index(), any.get().index())).containsExactly(1, 2);
    }

    @Test
    void aWorkerThatIsStartedAgainWaitsUntilTheOldOneIsLostAndGetsANewIndex() throws Exception {
        List<Future<JoinMessage.Start>> first =
                List.of(join(new FakeTransport(1, 7001), FINGERPRINT), join(new FakeTransport(2, 7002), FINGERPRINT));
        server.awaitAll();
        assertThat(first.getLast().get().index()).isEqualTo(2);
        assertThatThrownBy(join(new FakeTransport(0, 7003), new Fingerprint("2.0", Map.of(), Map.of()))::get)
                .hasMessageContaining("it runs Tempo 2.0");

        FakeTransport again = new FakeTransport(1, 7004);
        Future<JoinMessage.Start> start = join(again, FINGERPRINT);
        while (sent.stream().noneMatch(JoinMessage.Delay.class::isInstance)) {
            Thread.sleep(10);
        }
        live.remove(1);

        assertThat(start.get().index()).isEqualTo(3);
        assertThat(again.startedWith).hasSize(4).endsWith(again.endpoint);
    }

    @Test
    void aRestartWaitsOnlyForTheWorkersThatWereLeftAndAdmitsOthersLater() throws Exception {
        startWithBothWorkers();
        watcher.accept(new Endpoint("memory", 7001, 0));

        startNodeZero("10m");
        assertThatThrownBy(join(new FakeTransport(0, 7003), new Fingerprint("2.0", Map.of(), Map.of()))::get)
                .hasMessageContaining("it runs Tempo 2.0");
        FakeTransport survivor = new FakeTransport(2, 7002);
        Future<JoinMessage.Start> start = join(survivor, FINGERPRINT);
        Config started = server.awaitAll();

        assertThat(start.get().index()).isEqualTo(1);
        assertThat(survivor.startedWith).containsExactly(main.endpoint, survivor.endpoint);
        for (Config config : List.of(started, ClusterSettings.parse(start.get().config()))) {
            assertThat(config.getInt("tempo.nodes")).isEqualTo(2);
            assertThat(config.getInt("tempo.cluster.max-nodes")).isEqualTo(3);
        }

        live.remove(2);
        nextIndex.set(2);
        FakeTransport late = new FakeTransport(1, 7001);
        assertThat(join(late, FINGERPRINT).get().index()).isEqualTo(2);
        assertThat(late.startedWith).hasSize(3);
        assertThat(countFile.read()).hasValue(2);
    }

    @Test
    void aRestartGoesOnWithoutWorkersThatDoNotComeBack() throws Exception {
        startWithBothWorkers();

        startNodeZero("1s");

        assertThat(server.awaitAll().getInt("tempo.nodes")).isEqualTo(1);
        assertThat(main.startedWith).containsExactly(main.endpoint);
    }

    @Test
    void aRestartExpectsNoWorkerThatNodeZeroHasStartedAndNoneOfAClosedJob() throws Exception {
        startWithBothWorkers();
        live.remove(1);
        FakeTransport child = new FakeTransport(0, 7003);
        server.expect("nonce " + child.endpoint, node -> {});

        assertThat(join(child, FINGERPRINT).get().index()).isEqualTo(3);

        assertThat(countFile.read()).hasValue(2);
        countFile.delete();
        assertThat(countFile.read()).isEmpty();
    }

    @Test
    void anAdmittedWorkerNoticesANewNodeZeroAndCanJoinIt() throws Exception {
        FakeTransport early = new FakeTransport(1, 7001);
        Future<JoinMessage.Start> first = join(early, FINGERPRINT);
        while (!cluster.contains(early.endpoint)) {
            Thread.sleep(10);
        }

        startNodeZero("10m");

        assertThatThrownBy(first::get).hasCauseInstanceOf(SeedRestartedException.class);
        startWithBothWorkers();
    }

    @Test
    void aRefusalFailsTheStartOnEveryNode() {
        Future<JoinMessage.Start> sound = join(new FakeTransport(1, 7001), FINGERPRINT);
        Future<JoinMessage.Start> newer = join(new FakeTransport(2, 7002), new Fingerprint("2.0", Map.of(), Map.of()));

        String reason = "Node 2 at memory:7002 is refused: it runs Tempo 2.0, and node 0 runs Tempo 1.0.";
        assertThatThrownBy(server::awaitAll).hasMessage(reason);
        assertThatThrownBy(newer::get).hasRootCauseMessage(reason);
        assertThatThrownBy(sound::get).hasRootCauseMessage(reason);
    }

    @Test
    void anIndexBeyondTheJobIsRefused() {
        assertThatThrownBy(join(new FakeTransport(3, 7003), FINGERPRINT)::get)
                .hasMessageContaining("the last index is 2");
    }

    @Test
    void aHelloFromAnEarlierJobIsOnlyChallenged() {
        Endpoint sender = new Endpoint("memory", 7001, 0);
        handlers.put(sender, answer -> {});

        handlers.get(main.endpoint).accept(new JoinMessage.Hello("nonce", "an old salt", 1, sender, FINGERPRINT));

        assertThat(sent).containsExactly(new JoinMessage.Challenge("nonce", job.salt()));
    }
}
