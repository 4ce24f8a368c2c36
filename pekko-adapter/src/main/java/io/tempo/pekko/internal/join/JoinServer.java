package io.tempo.pekko.internal.join;

import com.typesafe.config.Config;
import io.tempo.TempoException;
import io.tempo.pekko.internal.classes.ClassServer;
import io.tempo.pekko.internal.config.ClusterSettings;
import io.tempo.pekko.internal.config.Endpoint;
import io.tempo.pekko.internal.config.JobIdentity;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CancellationException;
import java.util.concurrent.TimeUnit;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Node 0's side of the protocol in {@link JoinMessage}: it admits the workers, and starts the job when all have joined. After that it admits more while the job has room.
 * After a restart it waits only for the workers that the job had last, and starts with those that come back.
 */
public final class JoinServer {
    private static final long POLL_MILLIS = 10;

    /** How much longer than {@code tempo.cluster.failure-timeout} node 0 can take to find a worker lost. */
    private static final Duration DETECTION_SLACK = Duration.ofSeconds(3);

    private final ClusterSettings settings;
    private final JoinTransport transport;
    private final JobIdentity job;
    private final Fingerprint fingerprint;
    private final WorkerCountFile countFile;

    /** After a restart, how many workers the job had when the earlier node 0 died. */
    private final OptionalInt workersBefore;

    /** The workers that wait for the job's start, by nonce, in the order in which they came. */
    private final Map<String, JoinMessage.Hello> waiting = new LinkedHashMap<>();

    /** The workers that the job has had, from node 1 on. It is empty until the job has started. */
    private final List<JoinMessage.Hello> workers = new ArrayList<>();

    /** By nonce: when a worker that has no place yet first asked for one. */
    private final Map<String, Long> delayedSinceNanos = new HashMap<>();

    /** By nonce: who waits for the index of a worker that node 0 has started. */
    private final Map<String, IntConsumer> expected = new HashMap<>();

    /** The settings of the job that has started, whose {@code tempo.nodes} is the number of nodes that it began with. */
    private ClusterSettings started;

    private boolean hasStarted;
    private @Nullable String failure;
    private String lastRefusal = "";

    public JoinServer(
            ClusterSettings settings,
            JoinTransport transport,
            JobIdentity job,
            Fingerprint fingerprint,
            WorkerCountFile countFile) {
        this.settings = settings;
        this.transport = transport;
        this.job = job;
        this.fingerprint = fingerprint;
        this.countFile = countFile;
        workersBefore = countFile.read();
        started = settings;
    }

    /** Starts to admit workers, and to pass their requests for classes on to {@code classes}. */
    public void open(ClassServer classes) {
        transport.joinCluster(transport.endpoint(), job.salt());
        transport.watchWorkers(countFile::remove);
        transport.receive(message -> {
            if (message instanceof JoinMessage.Hello hello) {
                answer(hello);
            } else if (message instanceof JoinMessage.ClassRequest request) {
                answer(request, classes);
            }
        });
    }

    private synchronized void answer(JoinMessage.ClassRequest request, ClassServer classes) {
        for (int node = 1; node <= workers.size(); node++) {
            JoinMessage.Hello worker = workers.get(node - 1);
            if (worker.nonce().equals(request.nonce()) && !transport.isGone(node)) {
                classes.answer(
                        request.fetch(),
                        page -> transport.tell(worker.endpoint(), new JoinMessage.ClassPage(worker.nonce(), page)));
            }
        }
    }

    /**
     * Blocks until the job has started, and returns its settings. If it cannot start, this tells the waiting workers why, and
     * throws.
     */
    public synchronized Config awaitAll() {
        try {
            start(workersBefore.isPresent() ? awaitReturningWorkers(workersBefore.getAsInt()) : awaitFirstWorkers());
            return started.config;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw refuseAdmittedNodes(
                    new CancellationException("Node 0 was interrupted while it waited for the other nodes."));
        } catch (TempoException e) {
            throw refuseAdmittedNodes(e);
        }
    }

    private List<JoinMessage.Hello> awaitFirstWorkers() throws InterruptedException {
        long deadlineNanos = System.nanoTime() + settings.joinTimeout.toNanos();
        for (List<Integer> absent = absentNodes(); !absent.isEmpty(); absent = absentNodes()) {
            failure = failure != null ? failure : transport.firstLoss();
            if (failure != null) {
                throw new TempoException(failure);
            }
            if (System.nanoTime() - deadlineNanos > 0) {
                throw new TempoException(describeAbsence(absent));
            }
            TimeUnit.MILLISECONDS.timedWait(this, POLL_MILLIS);
        }
        return List.copyOf(places().values());
    }

    /** It waits only half of the join timeout, since the timeouts of the workers that are back may have begun earlier. */
    private List<JoinMessage.Hello> awaitReturningWorkers(int count) throws InterruptedException {
        long deadlineNanos = System.nanoTime() + settings.joinTimeout.toNanos() / 2;
        while (returned().size() < Math.min(count, settings.nodes - 1) && System.nanoTime() - deadlineNanos < 0) {
            TimeUnit.MILLISECONDS.timedWait(this, POLL_MILLIS);
        }
        List<JoinMessage.Hello> back = returned();
        if (back.size() + 1 < settings.nodes) {
            settings.warn("The job goes on with " + (back.size() + 1) + " of its " + settings.nodes
                    + " nodes. Other workers can join it later.");
        }
        return back;
    }

    /** Returns the workers that could start now, in the order of the indices that they ask for. Any others join later. */
    private List<JoinMessage.Hello> returned() {
        Set<Endpoint> members = transport.clusterMembersAmong(
                waiting.values().stream().map(JoinMessage.Hello::endpoint).toList());
        return waiting.values().stream()
                .filter(hello -> members.contains(hello.endpoint()))
                .sorted(Comparator.comparingInt(hello -> hello.index() == 0 ? Integer.MAX_VALUE : hello.index()))
                .limit(settings.nodes - 1)
                .toList();
    }

    private RuntimeException refuseAdmittedNodes(RuntimeException cause) {
        String reason = String.valueOf(cause.getMessage());
        failure = reason;
        waiting.values()
                .forEach(hello -> transport.tell(hello.endpoint(), new JoinMessage.Refusal(hello.nonce(), reason)));
        return cause;
    }

    /** Gives the waiting workers the indices that they ask for, and those that ask for none the remaining ones. */
    private Map<Integer, JoinMessage.Hello> places() {
        Map<Integer, JoinMessage.Hello> places = new TreeMap<>();
        waiting.values().stream()
                .filter(hello -> hello.index() > 0 && hello.index() < settings.nodes)
                .forEach(hello -> places.put(hello.index(), hello));
        Iterator<JoinMessage.Hello> others =
                waiting.values().stream().filter(hello -> hello.index() == 0).iterator();
        for (int node = 1; node < settings.nodes && others.hasNext(); node++) {
            places.computeIfAbsent(node, free -> others.next());
        }
        return places;
    }

    private List<Integer> absentNodes() {
        Map<Integer, JoinMessage.Hello> places = places();
        Set<Endpoint> members = transport.clusterMembersAmong(
                places.values().stream().map(JoinMessage.Hello::endpoint).toList());
        return IntStream.range(1, settings.nodes)
                .filter(node -> {
                    JoinMessage.Hello hello = places.get(node);
                    return hello == null || !members.contains(hello.endpoint());
                })
                .boxed()
                .toList();
    }

    private String describeAbsence(List<Integer> absent) {
        String nodes = String.join(", ", absent.stream().map(String::valueOf).toList());
        return (absent.size() == 1 ? "Node " : "Nodes ") + nodes + " did not join at " + transport.endpoint()
                + " within "
                + ClusterSettings.describe(settings.joinTimeout) + " (tempo.cluster.join-timeout)."
                + (settings.seed == null
                        ? ""
                        : " Start each with `tempo node`, its index, and this job's seed and secret or certificates.");
    }

    private void start(List<JoinMessage.Hello> first) {
        workers.addAll(first);
        countFile.add(first.stream().map(JoinMessage.Hello::endpoint).toList());
        started = settings.withNodes(first.size() + 1);
        waiting.clear();
        hasStarted = true;
        transport.start(0, endpoints(started.nodes));
        workers.forEach(this::answer);
    }

    private List<Endpoint> endpoints(int count) {
        return Stream.concat(Stream.of(transport.endpoint()), workers.stream().map(JoinMessage.Hello::endpoint))
                .limit(count)
                .toList();
    }

    /** Has the index of the worker with this nonce passed on, once the running job has admitted it. */
    public synchronized void expect(String nonce, IntConsumer onAdmitted) {
        expected.put(nonce, onAdmitted);
    }

    private synchronized void answer(JoinMessage.Hello hello) {
        transport.tell(hello.endpoint(), answerTo(hello));
    }

    private JoinMessage answerTo(JoinMessage.Hello hello) {
        if (!hello.salt().equals(job.salt())) {
            return new JoinMessage.Challenge(hello.nonce(), job.salt());
        }
        if (hasStarted) {
            return answerWhileRunning(hello);
        }
        return workersBefore.isPresent() ? answerBeforeRestart(hello) : answerBeforeStart(hello);
    }

    /** Any index will do, and a refusal does not harm the job. */
    private JoinMessage answerBeforeRestart(JoinMessage.Hello hello) {
        List<String> differences = hello.fingerprint().differencesFrom(fingerprint);
        if (!differences.isEmpty()) {
            return refuseAndWarn(hello, describeRefusal(hello, String.join("; ", differences)));
        }
        // Only one process listens at an address, so an earlier one there has ended.
        waiting.values().removeIf(earlier -> hasSameAddress(earlier, hello));
        waiting.put(hello.nonce(), hello);
        return new JoinMessage.Admission(hello.nonce());
    }

    private static boolean hasSameAddress(JoinMessage.Hello one, JoinMessage.Hello other) {
        return one.endpoint().toString().equals(other.endpoint().toString());
    }

    /** A refusal fails a job that is still starting. */
    private JoinMessage answerBeforeStart(JoinMessage.Hello hello) {
        List<String> problems = problemsWith(hello);
        if (!problems.isEmpty()) {
            String reason = describeRefusal(hello, String.join("; ", problems));
            failure = failure == null ? reason : failure;
            return new JoinMessage.Refusal(hello.nonce(), reason);
        }
        if (failure != null) {
            return new JoinMessage.Refusal(hello.nonce(), failure);
        }
        waiting.put(hello.nonce(), hello);
        return new JoinMessage.Admission(hello.nonce());
    }

    private List<String> problemsWith(JoinMessage.Hello hello) {
        for (JoinMessage.Hello earlier : waiting.values()) {
            if (hello.index() > 0
                    && earlier.index() == hello.index()
                    && !earlier.nonce().equals(hello.nonce())) {
                return List.of("the node at " + earlier.endpoint() + " has that index already");
            }
        }
        if (hello.index() >= settings.maxNodes) {
            return List.of("the job has "
                    + (settings.maxNodes == settings.nodes
                            ? settings.nodes + " nodes (tempo.nodes)"
                            : "at most " + settings.maxNodes + " nodes (tempo.cluster.max-nodes)")
                    + ", so the last index is " + (settings.maxNodes - 1));
        }
        return hello.fingerprint().differencesFrom(fingerprint);
    }

    private JoinMessage answerWhileRunning(JoinMessage.Hello hello) {
        for (int node = 1; node <= workers.size(); node++) {
            if (workers.get(node - 1).nonce().equals(hello.nonce())) {
                return startOf(hello, node);
            }
        }
        List<String> differences = hello.fingerprint().differencesFrom(fingerprint);
        if (!differences.isEmpty()) {
            return refuseAndWarn(hello, describeRefusal(hello, String.join("; ", differences)));
        }
        String obstacle = obstacleTo(hello);
        if (obstacle != null) {
            // A worker that is started again after a crash can be here before node 0 has found the old one lost.
            long sinceNanos = delayedSinceNanos.computeIfAbsent(hello.nonce(), unused -> System.nanoTime());
            String reason = describeRefusal(hello, obstacle);
            return System.nanoTime() - sinceNanos
                            < settings.failureTimeout.plus(DETECTION_SLACK).toNanos()
                    ? new JoinMessage.Delay(hello.nonce(), reason)
                    : refuseAndWarn(hello, reason);
        }
        delayedSinceNanos.remove(hello.nonce());
        if (transport.clusterMembersAmong(List.of(hello.endpoint())).isEmpty()) {
            return new JoinMessage.Admission(hello.nonce());
        }
        // A worker that node 0 has started ends with it.
        if (!expected.containsKey(hello.nonce())) {
            countFile.add(List.of(hello.endpoint()));
        }
        int node = transport.admit(hello.endpoint());
        workers.add(hello);
        Optional.ofNullable(expected.remove(hello.nonce())).ifPresent(onAdmitted -> onAdmitted.accept(node));
        return startOf(hello, node);
    }

    private @Nullable String obstacleTo(JoinMessage.Hello hello) {
        for (int node = 1; node <= workers.size(); node++) {
            JoinMessage.Hello earlier = workers.get(node - 1);
            boolean isLive = !transport.isGone(node);
            if (isLive && hello.index() > 0 && earlier.index() == hello.index()) {
                return "the node at " + earlier.endpoint() + " has that index already";
            } else if (isLive && hasSameAddress(earlier, hello)) {
                return "node " + node + " has that address already";
            }
        }
        return transport.refusal();
    }

    private JoinMessage refuseAndWarn(JoinMessage.Hello hello, String reason) {
        if (!reason.equals(lastRefusal)) {
            lastRefusal = reason;
            settings.warn(reason);
        }
        return new JoinMessage.Refusal(hello.nonce(), reason);
    }

    private JoinMessage startOf(JoinMessage.Hello hello, int node) {
        return new JoinMessage.Start(
                hello.nonce(),
                node,
                job,
                endpoints(Math.max(started.nodes, node + 1)),
                settings.seed == null ? null : started.rendered(),
                hello.fingerprint().missingFrom(fingerprint));
    }

    private static String describeRefusal(JoinMessage.Hello hello, String problem) {
        return nameOf(hello.index()) + " at " + hello.endpoint() + " is refused: " + problem + ".";
    }

    /** Begins a sentence about a worker that asks for this index. */
    public static String nameOf(int index) {
        return index == 0 ? "The worker" : "Node " + index;
    }
}
