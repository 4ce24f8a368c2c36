package io.tempo.internal.task;

import static java.util.Objects.requireNonNull;

import io.tempo.internal.checkpoint.DamageException;
import io.tempo.internal.cluster.CombinedRequest;
import io.tempo.internal.cluster.Rpc;
import io.tempo.internal.sync.Signal;
import io.tempo.internal.sync.Waiter;
import io.tempo.spi.Wait;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Sends {@link NodeTask}s to other nodes, and runs those that come. */
public final class NodeTasks {
    private final Rpc rpc;

    /** All parts are added before the network starts. */
    private final Map<Class<?>, Object> parts = new HashMap<>();

    private enum Problem {
        NONE,
        LOST_NODE,
        DAMAGE,
        OTHER
    }

    /** The answer of one node or several, or the problem of the first that had one. */
    public static final class Result<A> {
        private final @Nullable A answer;
        private final Problem problem;
        private final String text;

        private Result(@Nullable A answer, Problem problem, String text) {
            this.answer = answer;
            this.problem = problem;
            this.text = text;
        }

        /**
         * Returns the answer, or throws the problem.
         *
         * @throws DamageException if a node found a checkpoint damaged, so that an older one is worth trying
         * @throws NodeLostException if a node was lost before it answered
         */
        public A get() throws IOException {
            return switch (problem) {
                case NONE -> requireNonNull(answer);
                case LOST_NODE -> throw new NodeLostException();
                case DAMAGE -> throw new DamageException(text);
                case OTHER -> throw new IOException(text);
            };
        }
    }

    private record Run(
            Class<?> part, NodeTask<Object, Object> task, NodeTask.Combiner<Object> combiner, boolean ignoresLosses)
            implements CombinedRequest<Result<Object>> {
        @Override
        public Result<Object> combine(Result<Object> first, Result<Object> second) {
            if (ignoresLosses && (first.problem == Problem.LOST_NODE || second.problem == Problem.LOST_NODE)) {
                return first.problem == Problem.LOST_NODE ? second : first;
            }
            if (first.problem != Problem.NONE || second.problem != Problem.NONE) {
                // A loss comes first, since it may be the cause of the other problem.
                return first.problem == Problem.NONE || second.problem == Problem.LOST_NODE ? second : first;
            }
            return new Result<>(
                    combiner.apply(requireNonNull(first.answer), requireNonNull(second.answer)), Problem.NONE, "");
        }

        @Override
        public Result<Object> answerOfLostNode() {
            return new Result<>(null, Problem.LOST_NODE, "");
        }
    }

    public NodeTasks(Rpc rpc, BackgroundTask.Starter starter) {
        this.rpc = rpc;
        rpc.onRequest(Run.class, request -> {
            Signal<Result<Object>> result = new Signal<>();
            starter.start("node task", task -> result.fire(attempt(request, task)));
            return result;
        });
    }

    /** Lets tasks work on this part of the node. They name it by its class. */
    public void add(Object part) {
        parts.put(part.getClass(), part);
    }

    private Result<Object> attempt(Run request, BackgroundTask task) {
        try {
            return new Result<>(request.task.run(requireNonNull(parts.get(request.part)), task), Problem.NONE, "");
        } catch (NodeLostException e) {
            return request.answerOfLostNode();
        } catch (IOException | RuntimeException | Error e) {
            return new Result<>(
                    null,
                    e instanceof DamageException ? Problem.DAMAGE : Problem.OTHER,
                    ErrorText.describeOn(task.node, e));
        }
    }

    /** Runs a task on each of the nodes, and fires once all have answered or are lost. */
    public <P, A> Signal<Result<A>> begin(
            int[] nodes, Class<P> part, NodeTask<P, A> task, NodeTask.Combiner<A> combiner) {
        return begin(nodes, part, task, combiner, false);
    }

    /** With {@code ignoresLosses}, the result is that of the nodes which are not lost. */
    @SuppressWarnings("unchecked") // The types of the parameters ensure that the task and the combiner fit.
    public <P, A> Signal<Result<A>> begin(
            int[] nodes, Class<P> part, NodeTask<P, A> task, NodeTask.Combiner<A> combiner, boolean ignoresLosses) {
        return rpc.askAll(
                        nodes,
                        new Run(
                                part,
                                (NodeTask<Object, Object>) task,
                                (NodeTask.Combiner<Object>) combiner,
                                ignoresLosses))
                .map(result -> (Result<A>) result);
    }

    /** Returns a way to run tasks on one part of these nodes, and to block {@code waiter} until all have answered. */
    public <P> On<P> on(int[] nodes, Class<P> part, Waiter waiter, Wait wait) {
        return new On<>(nodes, part, waiter, wait);
    }

    /** Runs tasks, one at a time. Its methods throw as {@link Result#get} does. */
    public final class On<P> {
        public final int[] nodes;
        private final Class<P> part;
        private final Waiter waiter;
        private final Wait wait;

        private On(int[] nodes, Class<P> part, Waiter waiter, Wait wait) {
            this.nodes = nodes;
            this.part = part;
            this.waiter = waiter;
            this.wait = wait;
        }

        public <A> A ask(NodeTask<P, A> task, NodeTask.Combiner<A> combiner) throws IOException {
            Result<A> result = waiter.await(begin(nodes, part, task, combiner), wait);
            waiter.checkPeers();
            return result.get();
        }

        public void run(NodeTask.Action<P> action) throws IOException {
            ask(
                    (local, task) -> {
                        action.run(local, task);
                        return true;
                    },
                    Boolean::logicalAnd);
        }
    }
}
