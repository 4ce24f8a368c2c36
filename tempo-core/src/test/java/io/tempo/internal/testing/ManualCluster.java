package io.tempo.internal.testing;

import static java.util.Objects.requireNonNull;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigFactory;
import io.tempo.Chare;
import io.tempo.internal.address.ChareRef;
import io.tempo.internal.address.CollectionRef;
import io.tempo.internal.address.Id;
import io.tempo.internal.address.Placement;
import io.tempo.internal.chare.LocalChare;
import io.tempo.internal.settings.Settings;
import io.tempo.spi.Environment;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A few nodes on one manual clock and on wires in memory. Nothing happens between the test's calls.
 *
 * <p>The methods that start something also {@link #settle}. To let one message overtake another, {@link #hold} a direction first.
 */
public final class ManualCluster implements AutoCloseable {
    public static final int JOB = 7;

    private static final int MAX_ROUNDS = 10_000;

    /** The {@code self} of the bodies that {@link #run} starts. They never see it. */
    private static final Chare NO_CONTEXT = (Chare) Proxy.newProxyInstance(
            Chare.class.getClassLoader(), new Class<?>[] {Chare.class}, (proxy, method, arguments) -> {
                throw new UnsupportedOperationException(method.getName());
            });

    private final ManualScheduler scheduler = new ManualScheduler();
    private final ManualWires wires;
    private final List<NodeParts> nodes;
    private long creations;

    /** Code that may wait, and has no result. */
    public interface Action {
        void run() throws Exception;
    }

    /** Each of {@code settings} is a line of a configuration file. */
    public ManualCluster(int count, String... settings) {
        Config config =
                ConfigFactory.parseString(String.join("\n", settings)).withFallback(ConfigFactory.defaultReference());
        ClassLoader classLoader = ManualCluster.class.getClassLoader();
        wires = new ManualWires(count);
        nodes = IntStream.range(0, count)
                .mapToObj(index -> new NodeParts(
                        new Environment(JOB, config, classLoader, scheduler, wires.of(index)),
                        Settings.of(config),
                        wires::isCutOff))
                .toList();
    }

    public NodeParts node(int index) {
        return nodes.get(index);
    }

    public List<NodeParts> nodes() {
        return nodes;
    }

    /** Builds a part on each node, and returns the parts by node. */
    public <T> List<T> onEach(Function<NodeParts, T> newPart) {
        return nodes.stream().map(newPart).toList();
    }

    /** Runs the strands, delivers the frames that are in flight, and runs the strands again. Returns false if there was no frame. */
    public boolean deliverOnce() {
        scheduler.runStrands();
        boolean hasDelivered = wires.deliver();
        scheduler.runStrands();
        return hasDelivered;
    }

    /** Lets all happen that can happen while the clock stands still. */
    public void settle() {
        for (int round = 0; deliverOnce(); round++) {
            if (round == MAX_ROUNDS) {
                throw new AssertionError("The nodes never stop sending.");
            }
        }
    }

    public void advance(Duration time) {
        long endNanos = scheduler.nowNanos() + time.toNanos();
        do {
            settle();
        } while (scheduler.runNextTask(endNanos));
    }

    public Duration now() {
        return Duration.ofNanos(scheduler.nowNanos());
    }

    /** Keeps the frames of one direction back, in their order. */
    public void hold(int from, int to) {
        wires.hold(from, to);
    }

    public void release(int from, int to) {
        wires.release(from, to);
        settle();
    }

    /** Cuts a node off, and reports its loss to all others. */
    public void lose(int lost) {
        lose(
                lost,
                IntStream.range(0, nodes.size()).filter(index -> index != lost).toArray());
    }

    /** Cuts a node off, and reports its loss only to {@code witnesses}. */
    public void lose(int lost, int[] witnesses) {
        wires.cutOff(lost);
        for (int witness : witnesses) {
            node(witness).network.disconnect(lost, "it was cut off");
        }
        settle();
    }

    /** Starts code on a thread that runs no chare's body. */
    public <T extends @Nullable Object> BlockingCall<T> call(Callable<T> code) {
        BlockingCall<T> call = new BlockingCall<>(code);
        scheduler.newStrand("call of a test", call::run).start();
        settle();
        return call;
    }

    public BlockingCall<@Nullable Void> start(Action code) {
        return call(() -> {
            code.run();
            return null;
        });
    }

    /** Starts code as the body of a chare, which ends or fails with it. */
    public <T extends @Nullable Object> BlockingCall<T> run(LocalChare chare, Callable<T> body) {
        BlockingCall<T> call = new BlockingCall<>(body);
        chare.start(self -> call.runAndRethrow(), NO_CONTEXT);
        settle();
        return call;
    }

    /** Ends a chare that has not been run. */
    public void finish(LocalChare chare) {
        run(chare, () -> true);
    }

    /** Fails a chare that has not been run. */
    public void fail(LocalChare chare, Exception cause) {
        run(chare, () -> {
            throw cause;
        });
    }

    /** Returns the address of node 0's next creation, without making the chare. */
    public ChareRef nextAddress(int host) {
        return nextAddress(Id.Kind.CHARE, host);
    }

    private ChareRef nextAddress(Id.Kind kind, int host) {
        return new ChareRef(nextId(kind), 0, ChareRef.OWN_CONTEXT, host);
    }

    private Id nextId(Id.Kind kind) {
        return new Id(JOB, 0, creations++, kind, "");
    }

    public LocalChare newChare(int host) {
        return create(nextAddress(host));
    }

    /** Returns a chare without a body, as which code from {@link #call} can wait. */
    public LocalChare newInbox(int host) {
        return create(nextAddress(Id.Kind.INBOX, host));
    }

    public LocalChare newMain() {
        return create(nextAddress(Id.Kind.MAIN, 0));
    }

    public LocalChare create(ChareRef address) {
        return requireNonNull(node(address.node()).create(address).chare(0));
    }

    /** Makes an array with the same number of neighbouring members on each node. */
    public CollectionRef newArray(int membersPerNode) {
        CollectionRef array = CollectionRef.of(
                nextId(Id.Kind.ARRAY), new Placement.Blocks(membersPerNode * nodes.size(), nodes.size()));
        nodes.forEach(node -> node.create(array));
        return array;
    }

    /** Returns a member that has not ended. */
    public LocalChare member(CollectionRef array, int index) {
        return requireNonNull(
                requireNonNull(node(array.at(index).node()).directory.find(array.id()))
                        .chare(index));
    }

    @Override
    public void close() {
        nodes.forEach(node -> node.job.markStopped());
        scheduler.close();
    }
}
