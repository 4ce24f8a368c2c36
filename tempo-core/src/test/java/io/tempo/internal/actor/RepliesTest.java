package io.tempo.internal.actor;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tempo.DeadlockException;
import io.tempo.internal.chare.LocalChare;
import io.tempo.internal.chare.PendingResult;
import io.tempo.internal.sync.Signal;
import io.tempo.internal.testing.ManualCluster;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class RepliesTest {
    @AutoClose
    private final ManualCluster cluster = new ManualCluster(2);

    private final List<Replies> replies =
            cluster.onEach(node -> new Replies(node.context, node.network, node.rpc, ReplyRecorder.NONE));
    private final LocalChare caller = cluster.newMain();
    private final LocalChare actor = cluster.newChare(1);
    private final PendingCall call =
            replies.get(0).expect(new EntryCall(actor.ref, null, "size", EntryCall.Result.VALUE), null);

    private void answer(PendingCall answered, Object result) {
        replies.get(1).answer(new Caller(0, answered.ticket), actor, result);
        cluster.settle();
    }

    private List<DeferredReply> deferred() {
        List<DeferredReply> deferred = new ArrayList<>();
        replies.get(1).forEachDeferred(deferred::add);
        return deferred;
    }

    @Test
    void aReplyEndsOnlyTheCallWithItsTicket() {
        PendingCall later = replies.get(0).expect(new EntryCall(actor.ref, null, "size", EntryCall.Result.VALUE), null);
        answer(later, 42);
        assertThat(later.results(caller)).containsExactly(42);
        assertThat(call.done.hasFired()).isFalse();
    }

    @Test
    void whatAMethodThrewOnAnotherNodeIsThrownAsItIs() {
        replies.get(1).sendFailure(new Caller(0, call.ticket), actor.ref, new IOException("no disk"));
        cluster.settle();
        assertThatThrownBy(() -> call.results(caller))
                .isInstanceOf(IOException.class)
                .hasMessage("no disk");
    }

    @Test
    void aPendingResultDefersTheReplyUntilItIsDone() {
        Signal<String> done = new Signal<>();
        answer(call, new PendingResult<String, String>(actor, done, () -> "for a helper", value -> value));
        assertThat(call.done.hasFired()).isFalse();
        assertThat(deferred()).hasSize(1);

        done.fire("late");
        cluster.settle();
        assertThat(call.results(caller)).containsExactly("late");
        assertThat(deferred()).isEmpty();
    }

    @Test
    void aReplyThatComesAfterADeadlockWasDeclaredIsDropped() {
        replies.get(0).failByDeadlock(call.ticket, "Deadlock: a cycle.");
        answer(call, 42);
        assertThatThrownBy(() -> call.results(caller))
                .isInstanceOf(DeadlockException.class)
                .hasMessage("Deadlock: a cycle.");
    }
}
