package io.tempo.internal.chare;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.tempo.TempoException;
import io.tempo.internal.address.Id;
import io.tempo.internal.checkpoint.DamageException;
import java.io.IOException;
import java.io.Serializable;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Has every living node run an phase for a stepped array, and waits for all.  */
final class PhaseRunner {
    final BackgroundTask task;
    private final Node node;

    private int[] living;

    /** It goes to other nodes, so it must capture only values. */
    interface Errand<A> extends Serializable {
        A run(StepParticipant participant, BackgroundTask task) throws IOException;
    }

    /** An phase with no answer. */
    interface Order extends Serializable {
        void run(StepParticipant participant, BackgroundTask task) throws IOException;
    }

    /** Unwinds whatever was under way when a node was lost. */
    static final class NodeLostException extends RuntimeException {
        NodeLostException() {
            super(null, null, false, false);
        }
    }

    record Reply<A>(@Nullable A answer, @Nullable String problem, boolean isDamage) {}

    private record Task<A>(Id id, Errand<A> phase) implements Request<Reply<A>> {
        @Override
        public Signal<Reply<A>> answerOn(Node node) {
            Signal<Reply<A>> reply = new Signal<>();
            BackgroundTask.start(node, "porter of " + id, task -> reply.fire(attempt(task)));
            return reply;
        }

        private Reply<A> attempt(BackgroundTask task) {
            try {
                return new Reply<A>(phase.run(task.node.stepping.participant(id), task), null, false);
            } catch (IOException | RuntimeException | Error e) {
                String where =
                        task.node.count == 1 || e instanceof DamageException ? "" : "on node " + task.node.index + ", ";
                return new Reply<A>(null, where + inWords(e), e instanceof DamageException);
            }
        }

        @Override
        public Reply<A> answerOfLostNode() {
            return new Reply<A>(null, "a node is lost", false);
        }
    }

    PhaseRunner(BackgroundTask task) {
        this.task = task;
        this.node = task.node;

        this.living = node.peers.allNodes();
    }

    /** The message of an exception about a file is often no more than the file's name. */
    static String inWords(Throwable thrown) {
        return switch (thrown) {
            case NoSuchFileException e -> "there is no " + e.getFile();
            case AccessDeniedException e -> "permission is denied for " + e.getFile();
            case FileAlreadyExistsException e -> e.getFile() + " is in the way";
            case IOException e -> requireNonNullElse(e.getMessage(), e.toString());
            case TempoException e -> requireNonNull(e.getMessage()).replaceFirst("\\.$", "");
            default -> thrown.toString();
        };
    }

    int[] living() {
        return living;
    }

    /** Goes on with the nodes that are left. */
    void acceptLosses() {
        living = node.peers.allNodes();
    }

    boolean hasLoss() {
        return node.peers.allNodes().length < living.length;
    }

    void checkNoLoss() {
        task.checkPeers();
        if (hasLoss()) {
            throw new NodeLostException();
        }
    }

    /** Returns the answers in the order of {@link #living}, or throws the first node's problem. */
    <A> List<A> ask(Id array, Errand<A> phase) throws IOException {
        return answers(task.await(begin(array, phase), () -> "for the nodes"));
    }

    /** As {@link #ask}, without waiting. Give the replies to {@link #answers}. */
    <A> Signal<List<Reply<A>>> begin(Id array, Errand<A> phase) {
        return node.peers.askAll(living, new Task<>(array, phase));
    }

    <A> List<A> answers(List<Reply<A>> replies) throws IOException {
        checkNoLoss();
        for (Reply<A> reply : replies) {
            if (reply.problem != null) {
                throw reply.isDamage ? new DamageException(reply.problem) : new IOException(reply.problem);
            }
        }
        return replies.stream().map(reply -> requireNonNull(reply.answer)).toList();
    }

    void order(Id array, Order order) throws IOException {
        ask(array, (participant, there) -> {
            order.run(participant, there);
            return true;
        });
    }
}
