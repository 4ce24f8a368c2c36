package io.tempo.pekko.internal.join;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tempo.pekko.internal.config.ClusterSettings;
import io.tempo.pekko.internal.config.Endpoint;
import io.tempo.pekko.internal.config.JobIdentity;
import io.tempo.pekko.internal.config.TestSettings;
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
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A {@link JoinServer} for three nodes and its {@link JoinClient}s, on a network in memory. */
class JoinProtocolTest {
    private static final ClusterSettings SETTINGS = TestSettings.of(3, "");
    private static final Fingerprint FINGERPRINT = new Fingerprint("1.0", Map.of(), Map.of());

    private final JobIdentity job = JobIdentity.startingNow();
    private final Map<Endpoint, Consumer<JoinMessage>> handlers = new ConcurrentHashMap<>();
    private final Set<Endpoint> cluster = ConcurrentHashMap.newKeySet();
    private final List<JoinMessage> sent = new CopyOnWriteArrayList<>();
    private final Set<String> dropOnce = ConcurrentHashMap.newKeySet();
    private final Set<Integer> live = new CopyOnWriteArraySet<>(List.of(1, 2));
    private final AtomicInteger nextIndex = new AtomicInteger(3);
    private final FakeTransport main = new FakeTransport(0, 7000);
    private final JoinServer server = new JoinServer(SETTINGS, main, job, FINGERPRINT);

    @AutoClose("shutdownNow")
    private final ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor();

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
        public String firstLoss() {
            return null;
        }
    }

    @BeforeEach
    void open() {
        server.open();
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
